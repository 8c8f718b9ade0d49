"""Heatmaps from frames as they really come: lost, broken, or taken while the sensor moved."""

import dataclasses
from collections import deque
from collections.abc import Iterable

import numpy as np
from threadpoolctl import ThreadpoolController

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.glitches import GlitchFilter
from twmhar_ros.imaging.health import OPAQUE_WALL, SATURATED, EchoHealth, is_saturated
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.imaging.imager import Imager
from twmhar_ros.imaging.movement import MovementDetector
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame, as_complex

# The filters ride out a gap or a fault this long. After a longer one they start afresh.
MAX_GAP_S = 1.0
LOSS_WINDOW_S = 2.0
MAX_LOST_SHARE = 0.1
PARKED_AFTER_S = 1.0
FAULT_HOLD_S = 0.5
# Far past any converter's range, and the squares of larger values overflow.
MAX_ENERGY = 1e34


class HeatmapStream:
    def __init__(
        self,
        radar: Radar,
        background: Iterable[np.ndarray] | None = None,
        method: str = "backprojection",
        resets: int = 0,
    ) -> None:
        self.radar = radar
        self.imager = Imager(radar, method)
        self.resets = resets - 1
        self.rewinds = 0
        self._sequence: int | None = None
        self._time_s: float | None = None
        self._last_frame: np.ndarray | None = None
        self._recently_lost: deque[bool] = deque(maxlen=self._frames_in(LOSS_WINDOW_S))
        self._moving_frames = self._faulty_frames = self._held_frames = self._unused_frames = 0
        self._held_faults: list[str] = []
        self._captured: list[np.ndarray] = []
        self.frames_to_capture = 0
        self.set_background(background)
        self._first_background = self.imager.background

    def set_background(self, frames: Iterable[np.ndarray] | None) -> None:
        self.imager.set_background(frames)
        self.restart()

    def capture_background(self, duration_s: float) -> None:
        """Averages the next frames into a background. A fault or a move starts the count again."""
        self._captured, self.frames_to_capture = [], self._frames_in(duration_s)

    def restart(self) -> None:
        self.imager.restart()
        self.resets += 1
        self._health, self._movement = EchoHealth(self.radar), MovementDetector(self.radar)
        self._glitches = GlitchFilter()
        self._faulty_frames = self._unused_frames = 0

    def report_movement(self) -> None:
        """The sensor is moving, so the background is of another place."""
        self._moving_frames = self._frames_in(PARKED_AFTER_S)

    # In a caller's own process, BLAS threads would spin between these small products.
    @ThreadpoolController().wrap(limits=1, user_api="blas")
    def push(
        self, frame: np.ndarray, sequence: int | None = None, time_s: float | None = None
    ) -> Heatmaps:
        """`sequence` counts the radar's frames, lost ones too. A bad frame never raises."""
        self._follow_clock(time_s)
        try:
            frame = self._usable(frame)
        except InputError as error:
            return self.reject(str(error), sequence)
        self._count_lost(sequence)
        if self._glitches.is_glitch(frame):
            self._lose(1)
            return self._heatmaps(list(self._held_faults))
        return self._heatmaps(self._take(frame))

    def process(self, frame: Frame) -> Heatmaps:
        """Takes the next frame of a recording or a source, with all that it carries."""
        if frame.background:
            self.set_background(frame.background.frames)
        return self.push(frame.samples, frame.sequence, frame.time_s)

    def reject(self, reason: str, sequence: int | None = None) -> Heatmaps:
        """Counts an unusable frame as lost, and gives the last heatmaps with the reason."""
        self._count_lost(sequence)
        self._lose(1)
        return self._heatmaps([reason])

    def _heatmaps(self, faults: list[str]) -> Heatmaps:
        if sum(self._recently_lost) > MAX_LOST_SHARE * self._frames_in(LOSS_WINDOW_S):
            faults.append(
                f"{sum(self._recently_lost)} of the last {len(self._recently_lost)} frames were "
                "lost"
            )
        moving = self._moving_frames > 0
        heatmaps = dataclasses.replace(
            self.imager.heatmaps(), resets=self.resets, sensor_moving=moving, faults=tuple(faults)
        )
        if moving:
            self._moving_frames -= 1
            if not self._moving_frames:
                self.set_background(None)
        return heatmaps

    def _frames_in(self, duration_s: float) -> int:
        return max(1, round(duration_s * self.radar.frame_rate_hz))

    def _follow_clock(self, time_s: float | None) -> None:
        previous_s, self._time_s = self._time_s, time_s
        if time_s is not None and previous_s is not None and abs(time_s - previous_s) > MAX_GAP_S:
            self.restart()
            if time_s < previous_s:
                # A bag has looped, back to before any background that was captured or dropped.
                self.rewinds += 1
                self.imager.background = self._first_background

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

    def _usable(self, raw: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            frame = as_complex(raw, self.radar)
        energy = np.vdot(frame, frame).real
        if not energy < MAX_ENERGY:
            raise InputError("the frame holds NaN, infinity or absurd values")
        if not energy and not frame.any():
            raise InputError("the frame is all zeros")
        # A copy, since a source may fill the same buffer again.
        frame = frame.copy()
        last, self._last_frame = self._last_frame, frame
        if last is not None and frame.flat[0] == last.flat[0] and np.array_equal(frame, last):
            raise InputError("the frame repeats the last one exactly, so the source is stuck")
        return frame

    def _take(self, frame: np.ndarray) -> list[str]:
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
        faults = [SATURATED] * is_saturated(frame) + self._health.update(
            imager.statistics, imager.bin_noise_power
        )
        channels_work = set(faults) <= {OPAQUE_WALL} and not self._health.suspects.any()
        if channels_work and self._movement.update(
            imager.profiles, imager.corrections, imager.bin_noise_power
        ):
            imager.stabiliser.set_reference(imager.profiles)
            self.report_movement()
        if self.frames_to_capture:
            self._capture(frame, spoiled=bool(faults or self._moving_frames))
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

    def _capture(self, frame: np.ndarray, spoiled: bool) -> None:
        self._captured = [] if spoiled else [*self._captured, frame]
        if len(self._captured) >= self.frames_to_capture:
            frames, self._captured, self.frames_to_capture = self._captured, [], 0
            self.set_background(frames)


def warm_up() -> None:
    """Compiles or loads every kernel, so that no live frame waits for that."""
    radar = Radar.default()
    stream, rng = HeatmapStream(radar), np.random.default_rng(0)
    for _ in range(round(3 * radar.frame_rate_hz)):
        stream.push(rng.standard_normal((*radar.frame_shape, 2), np.float32))
