"""Heatmaps from frames as they really come: lost, broken, or taken while the sensor moved."""

import dataclasses
from collections import deque
from collections.abc import Iterable

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.glitches import GlitchFilter
from twmhar_ros.imaging.health import EchoHealth, dead_channel_faults
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.imaging.imager import Imager
from twmhar_ros.imaging.integrity import SATURATED, FrameIntegrity
from twmhar_ros.imaging.interference import InterferenceFilter, mended
from twmhar_ros.imaging.movement import MovementDetector
from twmhar_ros.imaging.pace import PaceCheck
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame, is_saturated

# The filters ride out a gap or a fault this long. After a longer one they start afresh.
MAX_GAP_S = 1.0
LOSS_WINDOW_S = 2.0
MAX_LOST_SHARE = 0.1
PARKED_AFTER_S = 1.0
FAULT_HOLD_S = 0.5


class HeatmapStream:
    def __init__(
        self,
        radar: Radar,
        background: Iterable[np.ndarray] | None = None,
        method: str = "backprojection",
        resets: int = 0,
        scenes: int = 0,
    ) -> None:
        """`resets` and `scenes` are where those counts start, for a stream that replaces one."""
        self.radar = radar
        self.imager = Imager(radar, method)
        self.resets, self.scenes = resets - 1, scenes - 1
        self._integrity, self._pace = FrameIntegrity(radar), PaceCheck(radar.frame_rate_hz)
        self._sequence: int | None = None
        self._time_s: float | None = None
        self._recently_lost: deque[bool] = deque(maxlen=self._frames_in(LOSS_WINDOW_S))
        self._moving_frames = self._faulty_frames = self._held_frames = self._unused_frames = 0
        self._held_faults: list[str] = []
        self.set_background(background)
        self._first_background = self.imager.background

    def set_background(self, frames: Iterable[np.ndarray] | None) -> None:
        self.imager.set_background(None if frames is None else mended(frames, self.radar))
        self.scenes += 1
        self.restart()

    def restart(self) -> None:
        self.imager.restart()
        self.resets += 1
        self._health, self._movement = (
            EchoHealth(self.radar.frame_shape[:2]),
            MovementDetector(self.radar),
        )
        self._glitches = GlitchFilter()
        self._interference = InterferenceFilter(self.imager.background)
        self._faulty_frames = self._unused_frames = 0

    def report_movement(self) -> None:
        """The sensor is moving, so the background is of another place."""
        self._moving_frames = self._frames_in(PARKED_AFTER_S)

    def push(
        self, frame: np.ndarray, sequence: int | None = None, time_s: float | None = None
    ) -> Heatmaps:
        """`sequence` counts the radar's frames, lost ones too. A bad frame never raises."""
        self._follow_clock(time_s, sequence)
        try:
            # A copy, since a source may fill the same buffer again.
            frame = self._integrity.usable(frame).copy()
        except InputError as error:
            return self.reject(str(error), sequence)
        self._count_lost(sequence)
        # A channel of zeros is surely dead. One that gives noise takes some frames to tell.
        silent = np.logical_not(frame.any(axis=-1))
        faults = [SATURATED] * is_saturated(frame) + dead_channel_faults(silent)
        frame = self._mend(frame)
        if self._glitches.is_glitch(frame):
            self._lose(1)
            return self._heatmaps(faults or list(self._held_faults))
        return self._heatmaps(self._take(frame, faults))

    def process(self, frame: Frame) -> Heatmaps:
        """Takes the next frame of a recording or a source, with all that it carries."""
        if frame.background:
            self.set_background(frame.background.frames)
        if frame.moved:
            self.report_movement()
        return self.push(frame.samples, frame.sequence, frame.time_s)

    def reject(self, reason: str, sequence: int | None = None) -> Heatmaps:
        """Counts an unusable frame as lost, and gives the last heatmaps with the reason."""
        self._count_lost(sequence)
        self._lose(1)
        return self._heatmaps([reason])

    def _heatmaps(self, faults: list[str]) -> Heatmaps:
        faults += self._pace.faults
        if sum(self._recently_lost) > MAX_LOST_SHARE * self._frames_in(LOSS_WINDOW_S):
            faults.append(
                f"{sum(self._recently_lost)} of the last {len(self._recently_lost)} frames were "
                "lost"
            )
        moving = self._moving_frames > 0
        heatmaps = dataclasses.replace(
            self.imager.heatmaps(),
            resets=self.resets,
            scenes=self.scenes,
            sensor_moving=moving,
            faults=tuple(faults),
        )
        if moving:
            self._moving_frames -= 1
            if not self._moving_frames:
                self.set_background(None)
        return heatmaps

    def _frames_in(self, duration_s: float) -> int:
        return max(1, round(duration_s * self.radar.frame_rate_hz))

    def _follow_clock(self, time_s: float | None, sequence: int | None) -> None:
        previous_s, self._time_s = self._time_s, time_s
        if sequence is not None and self._sequence is not None and sequence < self._sequence:
            self._integrity.forget()
        if time_s is None or previous_s is None:
            return
        if time_s < previous_s - MAX_GAP_S:
            # A bag has looped, back to before any background that was captured or dropped.
            self._integrity.forget()
            first = self._first_background
            self.set_background(None if first is None else [first])
        elif time_s > previous_s + MAX_GAP_S:
            self.restart()
        elif sequence is None or self._sequence is None or sequence == self._sequence + 1:
            self._pace.add(time_s - previous_s)

    def _count_lost(self, sequence: int | None) -> None:
        previous, self._sequence = self._sequence, sequence
        if sequence is None or previous is None:
            return
        if sequence < previous:
            self.restart()
        elif sequence > previous + 1:
            self._lose(sequence - previous - 1)

    def _lose(self, count: int) -> None:
        self._unused_frames += count
        self._recently_lost.extend([True] * min(count, self._frames_in(LOSS_WINDOW_S)))

    def _mend(self, frame: np.ndarray) -> np.ndarray:
        interference = self._interference
        frame = interference.mend(frame)
        # The first two frames could not be mended, so their strikes went into the filters.
        if interference.has_struck and interference.count == 3 and self.imager.background is None:
            self.restart()
            self._interference = interference
        return frame

    def _take(self, frame: np.ndarray, faults: list[str]) -> list[str]:
        if self._unused_frames > self._frames_in(MAX_GAP_S):
            self.restart()
        imager = self.imager
        first = not imager.frame_count
        imager.update(frame, skipped=0 if first else self._unused_frames)
        self._unused_frames = 0
        self._recently_lost.append(False)
        if first and imager.background is not None:
            # The sensor may have been moved since the background was taken.
            self._movement.remember(imager.reference_profiles)
        found = self._health.update(imager.statistics, imager.bin_noise_power)
        faults = list(dict.fromkeys(faults + found))
        channels_work = not faults and not self._health.suspects.any()
        if channels_work and self._movement.update(
            imager.profiles, imager.corrections, imager.bin_noise_power
        ):
            imager.stabiliser.set_reference(imager.profiles)
            self.report_movement()
        return self._hold(faults)

    def _hold(self, faults: list[str]) -> list[str]:
        """Keeps a fault from flickering, and clears what a long one left in the filters."""
        if faults:
            self._held_faults, self._held_frames = faults, self._frames_in(FAULT_HOLD_S)
            self._faulty_frames += 1
        elif self._held_frames:
            self._held_frames -= 1
        elif self._held_faults:
            self._held_faults = []
            if self._faulty_frames > self._frames_in(MAX_GAP_S):
                self.restart()
            self._faulty_frames = 0
        return list(self._held_faults)


def warm_up() -> None:
    """Compiles or loads every kernel, so that no live frame waits for that."""
    radar = Radar.default()
    stream, rng = HeatmapStream(radar), np.random.default_rng(0)
    for _ in range(round(3 * radar.frame_rate_hz)):
        stream.push(rng.standard_normal((*radar.frame_shape, 2), np.float32))
