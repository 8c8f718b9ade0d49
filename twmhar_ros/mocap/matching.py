"""Matches skeletons to radar frames by time."""

import bisect
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

Tag = TypeVar("Tag")
MAX_CAPTURES = 10_000
# Stamps this close are the same instant.
SAME_TIME_S = 1e-4


@dataclass(frozen=True)
class Skeleton:
    keypoints_m: np.ndarray  # [17, 3], NaN where a joint was not seen
    activity: str = ""


People = dict[int, Skeleton]


class SkeletonMatcher(Generic[Tag]):
    """Interpolates between the captures on either side of each frame. It never extrapolates."""

    def __init__(self, max_gap_s: float, max_wait_s: float, clock_offset_s: float = 0.0) -> None:
        self._max_gap_s, self._max_wait_s, self._offset_s = max_gap_s, max_wait_s, clock_offset_s
        self._times_s: list[float] = []
        self._captures: list[People] = []
        self._frames: deque[tuple[float, Tag]] = deque()
        self._newest_frame_s = -np.inf
        self.unmatched_frames = 0

    def add_capture(self, mocap_time_s: float, people: People) -> None:
        time_s = mocap_time_s + self._offset_s
        place = bisect.bisect(self._times_s, time_s)
        self._times_s.insert(place, time_s)
        self._captures.insert(place, people)
        self._drop_captures(slice(0, -MAX_CAPTURES))

    def add_frame(self, time_s: float, tag: Tag) -> None:
        if time_s < self._newest_frame_s - self._max_wait_s:
            # Time went back, as when a bag loops: what lies ahead is from the last pass.
            self._drop_captures(
                slice(bisect.bisect(self._times_s, time_s + self._max_wait_s), None)
            )
            self.unmatched_frames += len(self._frames)
            self._frames.clear()
        self._newest_frame_s = time_s
        self._frames.append((time_s, tag))

    def matched(self) -> Iterator[tuple[Tag, People]]:
        """Frames in order, as soon as each is matched. One that waits too long is given up."""
        while self._frames:
            time_s, tag = self._frames[0]
            people = self._at(time_s)
            if people is None and self._newest_frame_s - time_s <= self._max_wait_s:
                return
            self._frames.popleft()
            self._drop_captures(slice(0, bisect.bisect(self._times_s, time_s - self._max_gap_s)))
            if people is None:
                self.unmatched_frames += 1
            else:
                yield tag, people

    def _drop_captures(self, which: slice) -> None:
        del self._times_s[which], self._captures[which]

    def _at(self, time_s: float) -> People | None:
        after = bisect.bisect_left(self._times_s, time_s - SAME_TIME_S)
        if after == len(self._times_s):
            return None
        if self._times_s[after] <= time_s + SAME_TIME_S:
            return self._captures[after]
        gap_s = self._times_s[after] - self._times_s[after - 1]
        if not after or gap_s > self._max_gap_s:
            return None
        return _blend(
            self._captures[after - 1],
            self._captures[after],
            (time_s - self._times_s[after - 1]) / gap_s,
        )


def _blend(before: People, after: People, share: float) -> People:
    """Someone seen on one side only is still there, with no joint known."""
    people = {}
    for person in sorted(before.keys() | after.keys()):
        if person in before and person in after:
            first, second = before[person], after[person]
            keypoints_m = first.keypoints_m + share * (second.keypoints_m - first.keypoints_m)
            people[person] = Skeleton(keypoints_m, (second if share > 0.5 else first).activity)
        else:
            known = (before | after)[person]
            people[person] = Skeleton(np.full_like(known.keypoints_m, np.nan), known.activity)
    return people
