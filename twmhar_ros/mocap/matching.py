"""Matches a stream of skeletons to a stream of radar frames by time."""

import bisect
from collections import deque
from collections.abc import Iterator
from typing import Generic, TypeVar

import numpy as np

from twmhar_ros.mocap.clock import ClockEstimate, ClockMode
from twmhar_ros.mocap.interpolation import MAX_GAP_S, joints_at, neighbours
from twmhar_ros.skeleton import JOINTS, People, Skeleton

Tag = TypeVar("Tag")
MAX_WAIT_S = 0.5
MAX_CAPTURES = 10_000
MAX_WAITING_FRAMES = 1000
_UNSEEN = Skeleton(np.full((len(JOINTS), 3), np.nan))


class SkeletonMatcher(Generic[Tag]):
    """Arrival times are on any one clock, such as the receiver's or a bag's."""

    def __init__(
        self,
        max_gap_s: float = MAX_GAP_S,
        max_wait_s: float = MAX_WAIT_S,
        clock: ClockMode = "auto",
        extra_offset_s: float = 0.0,
    ) -> None:
        self._max_gap_s, self._max_wait_s, self._extra_s = max_gap_s, max_wait_s, extra_offset_s
        self.clock = ClockEstimate(clock)
        self._times_s: list[float] = []
        self._captures: list[People] = []
        self._frames: deque[tuple[float, Tag]] = deque()
        self._newest_frame_s = -np.inf
        self._least_delay_s = np.inf
        self.unmatched_frames = 0

    def add_capture(self, mocap_time_s: float, people: People, arrival_s: float = 0.0) -> None:
        place = bisect.bisect(self._times_s, mocap_time_s)
        self._times_s.insert(place, mocap_time_s)
        self._captures.insert(place, people)
        self._drop_captures(slice(0, -MAX_CAPTURES))
        self._least_delay_s = min(self._least_delay_s, arrival_s - mocap_time_s)

    def add_frame(self, time_s: float, tag: Tag, arrival_s: float = 0.0) -> None:
        delay_s, self._least_delay_s = self._least_delay_s, np.inf
        jumped = delay_s < np.inf and self.clock.add(time_s, arrival_s - delay_s)
        if jumped or time_s < self._newest_frame_s - self._max_wait_s:
            # Time went back, as when a bag loops: what lies ahead is from the last pass.
            ahead_s = -np.inf if jumped else self._mocap_time_s(time_s) + self._max_wait_s
            self._drop_captures(slice(bisect.bisect(self._times_s, ahead_s), None))
            self.unmatched_frames += len(self._frames)
            self._frames.clear()
        self._newest_frame_s = time_s
        self._frames.append((time_s, tag))

    def matched(self, final: bool = False) -> Iterator[tuple[Tag, People]]:
        """Frames in order, as soon as each is matched. One that waits too long is given up."""
        while self._frames:
            radar_s, tag = self._frames[0]
            time_s = self._mocap_time_s(radar_s)
            people = self._at(time_s) if self.clock.known else None
            overdue = (
                final
                or self._newest_frame_s - radar_s > self._max_wait_s
                or len(self._frames) > MAX_WAITING_FRAMES
            )
            if not overdue and (people is None or self._may_improve(people, time_s)):
                return
            self._frames.popleft()
            if people is None:
                self.unmatched_frames += 1
            else:
                stale = bisect.bisect(self._times_s, time_s - 2 * self._max_gap_s)
                self._drop_captures(slice(0, stale))
                yield tag, people

    def _mocap_time_s(self, radar_s: float) -> float:
        return radar_s - self.clock.offset_s(radar_s) - self._extra_s

    def _may_improve(self, people: People, time_s: float) -> bool:
        """A hidden joint or person may show again soon enough to be bridged."""
        if self._times_s[-1] >= time_s + self._max_gap_s:
            return False
        recent = self._captures[bisect.bisect(self._times_s, time_s - self._max_gap_s) :]
        return any(
            np.isnan(people.get(person, _UNSEEN).keypoints_m).any()
            for person in set().union(*recent)
        )

    def _drop_captures(self, which: slice) -> None:
        del self._times_s[which], self._captures[which]

    def _at(self, time_s: float) -> People | None:
        near = slice(*(bisect.bisect(self._times_s, time_s + s * self._max_gap_s) for s in (-1, 1)))
        offsets_s, captures = np.array(self._times_s[near]) - time_s, self._captures[near]
        if not (sides := neighbours(offsets_s, self._max_gap_s)):
            return None
        # Someone in captures on both sides has only dropped out. The nearest names the activity.
        earlier, later = captures[: sides[0] + 1], captures[sides[1] :]
        nearest, other = sorted(sides, key=lambda side: abs(offsets_s[side]))
        bridged = {person: each[person] for each in earlier for person in each}
        known = {p: s for p, s in bridged.items() if any(p in each for each in later)}
        known |= captures[other] | captures[nearest]
        return {
            person: Skeleton(
                joints_at(
                    offsets_s,
                    np.array([each.get(person, _UNSEEN).keypoints_m for each in captures]),
                    self._max_gap_s,
                ),
                known[person].activity,
            )
            for person in sorted(known)
        }
