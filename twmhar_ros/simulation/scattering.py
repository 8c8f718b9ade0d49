"""How a breathing body scatters: where its echoes come from, and how strong they are."""

import numpy as np

from twmhar_ros import skeleton as sk
from twmhar_ros.simulation.draws import log_uniform, stated_or
from twmhar_ros.simulation.scenario import Person

MODELS = ("points", "ellipsoids", "flashing")
# From, to, radius, length in metres, and how much of a breath the part follows.
_PARTS = np.array([
    (sk.PELVIS, sk.SPINE, 0.14, 0.30, 0.7),
    (sk.SPINE, sk.THORAX, 0.15, 0.32, 1.0),
    (sk.NECK, sk.HEAD, 0.09, 0.22, 0.05),
    *((hip, hip + 1, 0.075, 0.42, 0) for hip in (sk.RIGHT_HIP, sk.LEFT_HIP)),
    *((knee, knee + 1, 0.05, 0.42, 0) for knee in (sk.RIGHT_KNEE, sk.LEFT_KNEE)),
    *((top, top + 1, 0.045, 0.30, 0.1) for top in (sk.RIGHT_SHOULDER, sk.LEFT_SHOULDER)),
    *((elbow, elbow + 1, 0.037, 0.36, 0) for elbow in (sk.RIGHT_ELBOW, sk.LEFT_ELBOW)),
])  # fmt: skip
_TRUNK_PARTS = 2
_ENDS_IN_EXTREMITY = (sk.HEAD, sk.RIGHT_WRIST, sk.LEFT_WRIST)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.sqrt(_dot(vectors, vectors))[..., None] + 1e-9)


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i->...", first, second)


class BodyScattering:
    """Points fixed to the skin, one specular point for each ellipsoid, or limbs that flash."""

    def __init__(self, rng: np.random.Generator, person: Person, height_m: float) -> None:
        model = stated_or(person.scattering, str(rng.choice(MODELS, p=[0.5, 0.22, 0.28])))
        self._specular = model == "ellipsoids" or (model == "flashing" and rng.random() < 0.5)
        per_limb = 1 if model == "ellipsoids" else int(rng.integers(2, 5))
        counts = np.full(len(_PARTS), per_limb)
        counts[:_TRUNK_PARTS] = per_limb if self._specular else rng.integers(per_limb, 3 * per_limb)
        part = np.repeat(np.arange(len(_PARTS)), counts)
        start, end, radius_m, length_m, self._breathes = _PARTS[part].T
        self._start, self._end, size = start.astype(int), end.astype(int), len(part)
        girth = stated_or(person.girth, rng.uniform(0.75, 1.25))
        self._radius_m = radius_m * height_m / 1.72 * girth
        slot = np.concatenate([np.arange(count) for count in counts])
        along = (slot + (0.5 if model == "ellipsoids" else rng.random(size))) / counts[part]
        reach = np.where(self._end == sk.HEAD, 2.0, rng.uniform(1, 1.4))
        self._along = along * np.where(np.isin(self._end, _ENDS_IN_EXTREMITY), reach, 1)
        self._around = rng.uniform(0, 2 * np.pi, size)
        self._slide_m = length_m / 2 if model == "ellipsoids" else self._radius_m
        if model == "ellipsoids":
            self._elongation = np.maximum(length_m / 2 / radius_m, 1) ** rng.uniform(0.5, 1)
        else:
            sharpest = rng.uniform(1, 1.6) if model == "points" else rng.uniform(2, 7)
            self._elongation = np.where(self._end == sk.HEAD, 1, sharpest)
        self._diffuse = rng.uniform(0.05, 0.4)
        self._self_shadow = 0 if self._specular else rng.choice([0, rng.uniform(0.3, 1)])
        self._forward_share = rng.uniform(0, 0.85)
        power = radius_m ** rng.uniform(0.6, 2) * length_m ** rng.uniform(0.5, 2) / counts[part]
        power *= np.exp(rng.normal(0, rng.uniform(0.1, 0.7), size))
        rcs_m2 = log_uniform(rng, 0.5, 1.6) * (height_m / 1.72) ** 2
        coherent = self._specular and rng.random() < 0.5
        phase = np.zeros(size) if coherent else rng.uniform(0, 2 * np.pi, size)
        self._amplitude = np.sqrt(rcs_m2 * power / power.sum()) * np.exp(1j * phase)

    def __call__(
        self, joints_m: np.ndarray, breath_m: np.ndarray, radar_m: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Positions `[times, scatterers, 3]` and complex amplitudes, in metres."""
        bone_m = joints_m[:, self._end] - joints_m[:, self._start]
        centre_m = joints_m[:, self._start] + self._along[:, None] * bone_m
        axis, sight = _unit(bone_m), _unit(radar_m - centre_m)
        lengthwise = _dot(axis, sight)
        left = _unit(joints_m[:, sk.LEFT_SHOULDER] - joints_m[:, sk.RIGHT_SHOULDER])
        forward = _unit(np.cross(left, joints_m[:, sk.THORAX] - joints_m[:, sk.PELVIS]))[:, None]
        if self._specular:
            # The point of a spheroid whose normal faces the radar.
            stretch_m2 = (self._slide_m**2 - self._radius_m**2) * lengthwise
            offset_m = self._radius_m[:, None] ** 2 * sight + stretch_m2[..., None] * axis
            offset_m /= np.sqrt(_dot(offset_m, sight))[..., None]
            normal = sight
        else:
            normal = np.cos(self._around)[:, None] * left[:, None]
            normal = normal + np.sin(self._around)[:, None] * forward
            offset_m = self._radius_m[:, None] * normal
        swell = self._forward_share * forward + (1 - self._forward_share) * normal
        offset_m += breath_m[:, None, None] * self._breathes[:, None] * swell
        flash = 1 / (1 + (self._elongation**2 - 1) * lengthwise**2)
        lit = 1 + self._self_shadow * np.tanh(2 * _dot(normal, sight))
        gain = (
            (self._diffuse + (1 - self._diffuse) * flash)
            * lit
            / np.hypot(1, self._self_shadow * 0.7)
        )
        return centre_m + offset_m, self._amplitude * gain


def shadow(
    positions_m: np.ndarray, blocker_m: np.ndarray, radar_m: np.ndarray, depth: float
) -> np.ndarray:
    """The amplitude left to scatterers `[times, n, 3]` behind another's trunk `[times, 3]`."""
    ray_m, trunk_m = positions_m - radar_m, (blocker_m - radar_m)[:, None]
    share = _dot(ray_m, trunk_m) / _dot(ray_m, ray_m)
    miss_m = (share[..., None] * ray_m - trunk_m) / [0.35, 0.35, 0.6]
    in_front = np.clip(20 * (1 - share), 0, 1) * (share > 0)
    return 1 - depth * in_front * np.exp(-_dot(miss_m, miss_m))
