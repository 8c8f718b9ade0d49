"""What `radar.yaml` says: the sweep, the antennas, the wall and the area to watch."""

import math
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import AfterValidator, Field, model_validator

from twmhar_ros.settings import Settings

SPEED_OF_LIGHT_M_S = 299_792_458.0
DEFAULT_RADAR_FILE = Path(__file__).parents[1] / "data" / "default_radar.yaml"
MAX_CHANNELS = 1024
MAX_PERMITTIVITY = 40
MAX_SAMPLES_PER_FRAME = 1 << 20


def _increasing(limits: tuple[float, float]) -> tuple[float, float]:
    if limits[0] >= limits[1]:
        raise ValueError(f"expected [low, high], got {list(limits)}")
    return limits


Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
Interval = Annotated[tuple[Coordinate, Coordinate], AfterValidator(_increasing)]
Point = tuple[Coordinate, Coordinate, Coordinate]
ChannelTable = tuple[tuple[Annotated[float, Field(ge=-720, le=720)], ...], ...]
DelayTable = tuple[tuple[Annotated[float, Field(ge=-1e-6, le=1e-6)], ...], ...]


class Sweep(Settings):
    start_frequency_hz: float = Field(ge=1e7, le=1e12)
    bandwidth_hz: float = Field(gt=0, le=1e11)
    samples: int = Field(ge=8, le=16384)
    duration_s: float | None = Field(None, gt=0)
    # All are processed alike. A pulsed radar's samples are the spectrum of its range profile.
    waveform: Literal["fmcw", "stepped", "pulsed"] = "fmcw"
    sample_type: Literal["complex", "real"] = "complex"
    phase_sign: Literal[1, -1] = 1

    @property
    def step_hz(self) -> float:
        return self.bandwidth_hz / self.samples

    @property
    def frequencies_hz(self) -> np.ndarray:
        return self.start_frequency_hz + np.arange(self.samples) * self.step_hz

    @property
    def centre_frequency_hz(self) -> float:
        return self.start_frequency_hz + self.samples // 2 * self.step_hz

    @property
    def wavelength_m(self) -> float:
        return SPEED_OF_LIGHT_M_S / self.centre_frequency_hz

    @property
    def range_resolution_m(self) -> float:
        return SPEED_OF_LIGHT_M_S / (2 * self.bandwidth_hz)

    @property
    def max_range_m(self) -> float:
        """Real samples cannot tell an echo from its mirror image, which halves the reach."""
        return self.range_resolution_m * self.samples / (2 if self.sample_type == "real" else 1)

    @model_validator(mode="after")
    def _resolves_a_room(self) -> Self:
        if self.range_resolution_m > 5:
            raise ValueError(
                f"bandwidth_hz of {self.bandwidth_hz:g} resolves c / (2 x bandwidth) = "
                f"{self.range_resolution_m:.3g} m, and the limit is 5 m; is it in Hz?"
            )
        return self


class Antennas(Settings):
    tx: tuple[Point, ...] = Field(min_length=1)
    rx: tuple[Point, ...] = Field(min_length=1)

    @property
    def positions_m(self) -> np.ndarray:
        """Transmitters, then receivers."""
        return np.array(self.tx + self.rx)

    @property
    def aperture_m(self) -> np.ndarray:
        """The extent of the virtual array along each axis."""
        return np.ptp(self.tx, axis=0) + np.ptp(self.rx, axis=0)


class Wall(Settings):
    """A slab parallel to the y-z plane, with its near face at x = `distance_m`."""

    distance_m: float = Field(ge=0, le=100)
    thickness_m: float = Field(gt=0, le=3)
    permittivity: float = Field(ge=1, le=MAX_PERMITTIVITY)


class Area(Settings):
    x_m: Interval
    y_m: Interval
    z_m: Interval


class Corrections(Settings):
    """What the hardware adds to an ideal echo. Tables are `[tx][rx]`."""

    cable_delay_s: float = Field(0, ge=-1e-5, le=1e-5)
    gain_db: ChannelTable | None = None
    phase_deg: ChannelTable | None = None
    # On top of the cable's. It turns the phase about the centre frequency, and not at it.
    delay_s: DelayTable | None = None


class Radar(Settings):
    sweep: Sweep
    frame_rate_hz: float = Field(ge=2, le=100_000)
    antennas: Antennas
    wall: Wall | None = None
    area: Area
    corrections: Corrections = Corrections()
    operator_m: tuple[Coordinate, Coordinate] | None = None  # on the floor, behind the antennas

    @classmethod
    def default(cls) -> Self:
        return cls.load(DEFAULT_RADAR_FILE)

    @property
    def frame_shape(self) -> tuple[int, int, int]:
        return len(self.antennas.tx), len(self.antennas.rx), self.sweep.samples

    @property
    def is_symmetric(self) -> bool:
        """From left to right, so that a scene's mirror image gives mirrored heatmaps."""
        return sum(self.area.y_m) == 0 and all(
            {(x, -y, z) for x, y, z in group} == set(group)
            for group in (self.antennas.tx, self.antennas.rx)
        )

    @model_validator(mode="after")
    def _frames_are_of_bounded_size(self) -> Self:
        tx, rx, samples = self.frame_shape
        if tx * rx > MAX_CHANNELS or tx * rx * samples > MAX_SAMPLES_PER_FRAME:
            raise ValueError(
                f"antennas: {tx} tx x {rx} rx x {samples} samples is past the limit of "
                f"{MAX_CHANNELS} channels and {MAX_SAMPLES_PER_FRAME} samples a frame"
            )
        return self

    @model_validator(mode="after")
    def _sweep_fits_in_a_frame(self) -> Self:
        period_s = 1 / self.frame_rate_hz
        if (self.sweep.duration_s or 0) > 1.01 * period_s:
            raise ValueError(
                f"sweep.duration_s: {self.sweep.duration_s:g} s is longer than a frame, "
                f"1 / frame_rate_hz = {period_s:g} s"
            )
        return self

    @model_validator(mode="after")
    def _area_is_within_reach(self) -> Self:
        front_m = max(x for x, _, _ in self.antennas.tx + self.antennas.rx)
        if self.area.x_m[0] < front_m:
            raise ValueError(
                f"area.x_m: starts at {self.area.x_m[0]:g} m, behind an antenna at x = "
                f"{front_m:g} m; x points into the room"
            )
        wall = self.wall
        if wall and wall.distance_m < front_m:
            raise ValueError(
                f"wall.distance_m: {wall.distance_m:g} m is behind an antenna at x = {front_m:g} m"
            )
        if wall and wall.distance_m + wall.thickness_m >= self.area.x_m[1]:
            raise ValueError(
                f"wall: ends at {wall.distance_m:g} + {wall.thickness_m:g} m, past the end of "
                f"area.x_m at {self.area.x_m[1]:g} m"
            )
        in_wall_m = wall.thickness_m * (math.sqrt(wall.permittivity) - 1) if wall else 0
        depth_m = self.area.x_m[1] - front_m + in_wall_m
        if depth_m > self.sweep.max_range_m:
            raise ValueError(
                f"area.x_m: reaches {depth_m:.3g} m, but {self.sweep.samples} "
                f"{self.sweep.sample_type} samples at {self.sweep.range_resolution_m:.3g} m "
                f"each reach only {self.sweep.max_range_m:.3g} m"
            )
        return self

    @model_validator(mode="after")
    def _operator_is_behind(self) -> Self:
        back_m = self.antennas.positions_m[:, 0].min()
        if self.operator_m and self.operator_m[0] >= back_m:
            raise ValueError(
                f"operator_m: x = {self.operator_m[0]:g} m is not behind the antennas "
                f"at {back_m:g} m"
            )
        return self

    @model_validator(mode="after")
    def _corrections_cover_every_channel(self) -> Self:
        tx, rx, _ = self.frame_shape
        for key in ("gain_db", "phase_deg", "delay_s"):
            table = getattr(self.corrections, key)
            if table is not None and [len(row) for row in table] != [rx] * tx:
                raise ValueError(f"corrections.{key}: expected {tx} rows (tx) of {rx} values (rx)")
        return self

    def hardware_response(self) -> np.ndarray:
        """The factor, `[tx, rx, samples]`, by which the stated corrections distort an echo."""
        corrections = self.corrections
        gain = 10 ** (np.array(corrections.gain_db or 0.0) / 20)
        channels = gain * np.exp(1j * np.radians(corrections.phase_deg or 0.0))
        frequencies_hz = self.sweep.frequencies_hz
        turns = frequencies_hz * corrections.cable_delay_s + np.multiply.outer(
            corrections.delay_s or 0.0, frequencies_hz - self.sweep.centre_frequency_hz
        )
        response = channels[..., None] * np.exp(2j * np.pi * turns)
        return np.broadcast_to(response, self.frame_shape).astype(np.complex64)
