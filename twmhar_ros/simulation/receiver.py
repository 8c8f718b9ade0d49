"""What imperfect hardware does to ideal echoes."""

import math

import numpy as np

from twmhar_ros.radar.description import Radar
from twmhar_ros.simulation.draws import Wander, log_uniform, stated_or
from twmhar_ros.simulation.scenario import Hardware, Interference

# The echo of 1 square metre at 10 m, against which `snr_db` is stated.
REFERENCE_AMPLITUDE = 0.01
# The Hann window that imaging applies costs this much signal to noise.
WINDOW_LOSS = 1.5
DRIFT_HZ = (0.002, 0.02)


class Receiver:
    def __init__(self, rng: np.random.Generator, hardware: Hardware, radar: Radar) -> None:
        self._radar = radar
        tx, rx, samples = radar.frame_shape
        self.snr_db = stated_or(hardware.snr_db, rng.uniform(48, 56))
        integration = math.sqrt(tx * rx * samples / WINDOW_LOSS)
        self._noise = REFERENCE_AMPLITUDE * integration * 10 ** (-self.snr_db / 20)
        gain_db = stated_or(hardware.gain_error_db, rng.uniform(0, 1.2)) * rng.normal(size=tx + rx)
        phase_deg = stated_or(hardware.phase_error_deg, rng.uniform(0, 8)) * rng.normal(
            size=tx + rx
        )
        self._antenna_errors = gain_db * math.log(10) / 20 + 1j * np.radians(phase_deg)
        self._jitter_rad = stated_or(hardware.jitter_rad, log_uniform(rng, 5e-5, 3e-3))
        drift_rad_s = stated_or(hardware.drift_rad_s, log_uniform(rng, 1e-5, 1e-3))
        self._drift_rad = drift_rad_s / (2 * np.pi * math.sqrt(math.prod(DRIFT_HZ)))
        self._drift = Wander(rng, 2 * (tx + rx) + 1, *DRIFT_HZ)
        self._timing_share, self._room_share = rng.random(), rng.uniform(0, 0.3)
        self._gain = log_uniform(rng, 0.01, 100)
        self._response = radar.hardware_response()
        self._interference, self._struck_share = hardware.interference, rng.random()

    def sample(
        self,
        rng: np.random.Generator,
        near: np.ndarray,
        room: np.ndarray,
        time_s: float,
        averaged: int = 1,
    ) -> np.ndarray:
        """One frame, or the mean of `averaged` frames, from the near and the room's echoes."""
        sweep, tx = self._radar.sweep, len(self._radar.antennas.tx)
        drift = self._drift_rad * self._drift(np.array([time_s]))[0]
        # The wall warms too, which changes the room's echoes and not the near ones.
        sweeps = near + room * np.complex64(np.exp(1j * self._room_share * drift[-1]))
        antennas = np.exp(self._antenna_errors + drift[:-1].view(complex))
        sweeps *= np.outer(antennas[:tx], antennas[tx:]).astype(np.complex64)[..., None]
        gain, phase, timing = self._jitter_rad / math.sqrt(averaged) * rng.normal(size=3)
        slope = self._timing_share * timing * sweep.frequencies_hz / sweep.centre_frequency_hz
        sweeps *= (self._gain * np.exp(0.5 * gain + 1j * (phase + slope))).astype(np.complex64)
        sweeps *= self._response
        noise = rng.standard_normal((*sweeps.shape, 2), np.float32).view(np.complex64)[..., 0]
        sweeps += noise * np.float32(self._gain * self._noise / math.sqrt(2 * averaged))
        if self._interference:
            self._interfere(rng, sweeps, self._interference, averaged)
        if sweep.sample_type == "real":
            return sweeps.real.copy()
        return sweeps if sweep.phase_sign > 0 else sweeps.conj()

    def _interfere(
        self, rng: np.random.Generator, sweeps: np.ndarray, source: Interference, averaged: int
    ) -> None:
        count = min(source.samples, sweeps.shape[-1])
        share = rng.random() if source.hops else self._struck_share
        struck = sweeps[..., round(share * (sweeps.shape[-1] - count)) :][..., :count]
        power = np.square(np.abs(sweeps)).mean() * 10 ** (source.level_db / 10) / averaged
        struck += math.sqrt(power / 2) * (rng.normal(size=(*struck.shape, 2)) @ [1, 1j])
