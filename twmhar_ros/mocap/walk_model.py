"""What the radar should see of captured people, under a guess at the alignment.

Places on the floor are complex numbers, x + iy. A guess is the clock offset, the heading, the
shift in x and y, and the drift in parts per million.
"""

import numpy as np

from twmhar_ros import skeleton as sk
from twmhar_ros.mocap.anatomy import transformed
from twmhar_ros.mocap.sightings import Sightings, change_lag_s
from twmhar_ros.mocap.take import Take
from twmhar_ros.radar.description import Radar

# Each part of the body lies between two joints, and has this share of the echo.
_FROM, _TO, _SHARES = np.array([
    (sk.PELVIS, sk.SPINE, 0.22), (sk.SPINE, sk.THORAX, 0.26), (sk.NECK, sk.HEAD, 0.08),
    *((hip, hip + 1, 0.1) for hip in (sk.RIGHT_HIP, sk.LEFT_HIP)),
    *((knee, knee + 1, 0.05) for knee in (sk.RIGHT_KNEE, sk.LEFT_KNEE)),
    *((top, top + 1, 0.07) for top in (sk.RIGHT_SHOULDER, sk.LEFT_SHOULDER)),
]).T  # fmt: skip
# A body is opaque, so its echo comes from the skin that faces the radar: about a trunk's radius
# in front of the joints, less what bounces add. Measured on the simulator's specular bodies.
NEARER_THAN_JOINTS_M = 0.09
RANGE_SIGMA_M = 0.08
# A sighting's error across the beam, as a share of the beam's width.
BEAM_SIGMA = 0.12
TURN_SIGMA = 0.3
# Doppler is of no use once it wraps far below walking pace.
MIN_WRAP_M_S = 0.6


class WalkModel:
    def __init__(self, radar: Radar, take: Take, seen: Sightings) -> None:
        self.take, self.seen, self.step_s = take, seen, change_lag_s(radar.frame_rate_hz)
        ends_m = [take.keypoints_m[:, :, joints.astype(int)] for joints in (_FROM, _TO)]
        self._parts_m = transformed(take.levelling, (ends_m[0] + ends_m[1]) / 2)
        self._radar_m, sweep = radar.antennas.positions_m.mean(axis=0), radar.sweep
        wavelength_m = sweep.wavelength_m
        rays_m = seen.places_m - complex(*self._radar_m[:2])
        self._outward, beam_rad = (
            rays_m / np.abs(rays_m),
            wavelength_m / radar.antennas.aperture_m[1],
        )
        self._across_sigma_m = np.hypot(RANGE_SIGMA_M, BEAM_SIGMA * beam_rad * np.abs(rays_m))
        self._rad_per_m = 4 * np.pi / wavelength_m
        self._turn_weight = (wavelength_m / 4 / self.step_s >= MIN_WRAP_M_S) / TURN_SIGMA
        self._sweep_s = sweep.duration_s or 0.0
        # Doppler moves an echo in range, as if it were seen this much later.
        self._range_lead_s = self._sweep_s * sweep.centre_frequency_hz / sweep.bandwidth_hz

    def parts(self, guess: np.ndarray, times_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Places and heights `[times, people, parts]`, NaN where they are not known."""
        offset_s, heading_rad, x_m, y_m, drift_ppm = guess
        mocap_s, own_s = (times_s - offset_s) / (1 + 1e-6 * drift_ppm), self.take.times_s
        after = own_s.searchsorted(mocap_s).clip(1, len(own_s) - 1)
        gap_s = own_s[after] - own_s[after - 1]
        share = (mocap_s - own_s[after - 1]) / gap_s
        share[(share < 0) | (share > 1) | (gap_s > self.take.max_gap_s)] = np.nan
        before_m, after_m = self._parts_m[after - 1], self._parts_m[after]
        x, y, z = np.moveaxis(before_m + share[:, None, None, None] * (after_m - before_m), -1, 0)
        return (x + 1j * y) * np.exp(1j * heading_rad) + complex(x_m, y_m), z

    def centres_m(self, guess: np.ndarray, times_s: np.ndarray) -> np.ndarray:
        """`[times, people]`. The trunk must be seen; limbs may be hidden."""
        places_m = self.parts(guess, times_s)[0]
        trunk_m = places_m[..., :2].mean(axis=-1, keepdims=True)
        return np.where(np.isnan(places_m), trunk_m, places_m) @ _SHARES

    def misses_m(self, guess: np.ndarray, which: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """From the nearest person to each sighting (along the beam + i across it), and who."""
        middle_s = self.seen.times_s[which] - (self._sweep_s + self.step_s) / 2
        along, across = (
            (self.seen.places_m[which, None] - self.centres_m(guess, middle_s + lead_s))
            * self._outward[which, None].conj()
            for lead_s in (self._range_lead_s, 0)
        )
        misses_m = along.real + NEARER_THAN_JOINTS_M + 1j * across.imag
        nearest = np.nan_to_num(np.abs(misses_m), nan=np.inf).argmin(axis=1)
        return misses_m[np.arange(len(which)), nearest], nearest

    def sigmas(self, guess: np.ndarray, which: np.ndarray) -> np.ndarray:
        """Errors in standard deviations, `[range, across and two of Doppler, sightings]`.

        A path alone cannot tell a late clock from a shift along it. Each stride's Doppler can.
        """
        misses_m, nearest = self.misses_m(guess, which)
        echoes = []
        for steps_ago in (2, 1, 0):
            times_s = self.seen.times_s[which] - self._sweep_s / 2 - steps_ago * self.step_s
            place_m, z_m = (p[np.arange(len(which)), nearest] for p in self.parts(guess, times_s))
            level_m = np.abs(place_m - complex(*self._radar_m[:2]))
            echoes.append(np.exp(1j * self._rad_per_m * np.hypot(level_m, z_m - self._radar_m[2])))
        last, this = np.diff(echoes, axis=0)
        turns = np.nan_to_num(this * last.conj())
        expected = turns @ _SHARES / (np.abs(turns) @ _SHARES + 1e-9)
        turn = (self.seen.turns[which] - expected) * self._turn_weight
        along, across = misses_m.real / RANGE_SIGMA_M, misses_m.imag / self._across_sigma_m[which]
        return np.where(np.isnan(misses_m), np.nan, [along, across, turn.real, turn.imag])
