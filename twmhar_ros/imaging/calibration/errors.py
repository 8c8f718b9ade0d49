"""Each channel's gain, phase and delay: how they are fitted, and put into a radar's description."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.calibration.gates import Gate
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Corrections, Radar

DEAD_BELOW_DB = -25.0
DELAY_STEPS_PER_BIN = 64


@dataclass(frozen=True)
class ChannelErrors:
    gains: np.ndarray  # complex, at the centre frequency
    delays_m: np.ndarray  # as lengths of path

    @classmethod
    def fitted(cls, spectra: np.ndarray, gate: Gate) -> Self:
        """The phase and the delay, with a gain of 1, that each of `[..., bins]` is most like."""
        steps = DELAY_STEPS_PER_BIN * gate.bins
        peaks = np.abs(np.fft.fft(spectra, steps)).argmax(axis=-1)
        delays_m = np.fft.fftfreq(steps, gate.sweep.bandwidth_hz / gate.bins)[peaks]
        delayed = cls(np.ones(peaks.shape), delays_m * SPEED_OF_LIGHT_M_S)
        turned = (spectra * delayed.response(gate).conj()).sum(axis=-1)
        return cls(np.exp(1j * np.angle(turned)), delayed.delays_m)

    @classmethod
    def none(cls, radar: Radar) -> Self:
        return cls.of_paths(0.0, radar)

    @classmethod
    def of_paths(cls, paths_m: np.ndarray | float, radar: Radar) -> Self:
        """As if each channel's cable were this much longer."""
        paths_m = np.broadcast_to(paths_m, radar.frame_shape[:2])
        return cls(np.exp(2j * np.pi * paths_m / radar.sweep.wavelength_m), paths_m)

    @classmethod
    def of_tilt(cls, sines: np.ndarray, radar: Radar) -> Self:
        """Those that make everything seem further left and up by these sines."""
        return cls.of_paths(-virtual_places_m(radar) @ sines, radar)

    def __mul__(self, other: Self) -> Self:
        return type(self)(self.gains * other.gains, self.delays_m + other.delays_m)

    def response(self, gate: Gate) -> np.ndarray:
        offsets_hz = gate.frequencies_hz - gate.sweep.centre_frequency_hz
        turns = self.delays_m[..., None] * offsets_hz / SPEED_OF_LIGHT_M_S
        return (self.gains[..., None] * np.exp(2j * np.pi * turns)).astype(np.complex64)

    def added_to(self, radar: Radar) -> Radar:
        """The radar with these corrections on top of its own."""
        stated = radar.corrections
        gains = self.gains * radar.hardware_response()[..., radar.sweep.samples // 2]
        delays_s = self.delays_m / SPEED_OF_LIGHT_M_S + np.array(stated.delay_s or 0.0)
        corrections = channel_corrections(
            gains, stated.cable_delay_s + delays_s.mean(), delays_s - delays_s.mean()
        )
        return radar.model_copy(update={"corrections": corrections})


def virtual_places_m(radar: Radar) -> np.ndarray:
    """`[tx, rx, 2]`: each pair's sum of places, left and up from the middle of them all."""
    sums_m = np.array(radar.antennas.tx)[:, None, 1:] + np.array(radar.antennas.rx)[:, 1:]
    return sums_m - sums_m.mean(axis=(0, 1))


def channel_corrections(
    gains: np.ndarray, cable_delay_s: float, delays_s: np.ndarray | None = None
) -> Corrections:
    """From each channel's complex gain, `[tx, rx]`, on any scale."""
    gain_db = 20 * np.log10(np.abs(gains) + 1e-300)
    gain_db -= np.median(gain_db)
    if gain_db.min() < DEAD_BELOW_DB:
        tx, rx = np.argwhere(gain_db < DEAD_BELOW_DB)[0]
        raise InputError(
            f"tx {tx}, rx {rx} is {-gain_db[tx, rx]:.0f} dB weaker than the rest; is it connected?"
        )
    return Corrections(
        cable_delay_s=round(float(cable_delay_s), 14),
        gain_db=gain_db.astype(float).round(2).tolist(),
        phase_deg=np.angle(gains / gains[0, 0], deg=True).astype(float).round(1).tolist(),
        delay_s=None if delays_s is None else delays_s.round(14).tolist(),
    )


def spread_of(radar: Radar) -> str:
    """Of a calibrated radar's corrections."""
    corrections = radar.corrections
    phasors = np.exp(1j * np.radians(corrections.phase_deg or 0.0))
    phase_deg = np.angle(phasors * phasors.mean().conj(), deg=True).std()
    return (
        f"they differ by {np.std(corrections.gain_db or 0.0):.1f} dB, {phase_deg:.0f} degrees and "
        f"{np.std(corrections.delay_s or 0.0) * 1e9:.2f} ns"
    )
