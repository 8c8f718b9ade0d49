"""Physical optics over a body's whole skin. It is kept out of training, to measure transfer."""

import math

import numpy as np

from twmhar_ros import skeleton as sk

SPACING_M = 0.04
SKIN_REFLECTION = 0.75
# Each part is an ellipsoid: its joints, its centre between them, half its length, width and
# depth in metres, and how much of a breath it follows.
_PARTS = (
    (sk.PELVIS, sk.THORAX, 0.45, (0.38, 0.18, 0.12), 1.0),
    (sk.NECK, sk.HEAD, 1.0, (0.12, 0.08, 0.1), 0.0),
    *((hip, hip + 1, 0.45, (0.25, 0.08, 0.08), 0.0) for hip in (sk.RIGHT_HIP, sk.LEFT_HIP)),
    *((knee, knee + 1, 0.5, (0.25, 0.05, 0.05), 0.0) for knee in (sk.RIGHT_KNEE, sk.LEFT_KNEE)),
    *((j, j + 1, 0.5, (0.17, 0.05, 0.05), 0.0) for j in (sk.RIGHT_SHOULDER, sk.LEFT_SHOULDER)),
    *((j, j + 1, 0.75, (0.21, 0.04, 0.04), 0.0) for j in (sk.RIGHT_ELBOW, sk.LEFT_ELBOW)),
)


def ellipsoid_patches(half_axes_m: np.ndarray, spacing_m: float) -> tuple[np.ndarray, np.ndarray]:
    """Patches of equal height and angle: their centres, and their normals times their areas."""
    rings = math.ceil(2 * half_axes_m[0] / spacing_m)
    around = math.ceil(2 * np.pi * half_axes_m[1:].max() / spacing_m)
    along, turn = (np.indices((rings, around)).reshape(2, -1) + 0.5) / [[rings], [around]]
    height, angle = 2 * along - 1, 2 * np.pi * turn
    radius = np.sqrt(1 - height**2)
    on_sphere = np.column_stack([height, radius * np.cos(angle), radius * np.sin(angle)])
    solid_angle = 4 * np.pi / (rings * around)
    return on_sphere * half_axes_m, on_sphere / half_axes_m * half_axes_m.prod() * solid_angle


def lit_amplitudes(areas_m2: np.ndarray, sight_m: np.ndarray, wavelength_m: float) -> np.ndarray:
    """Each conducting patch's echo, on the scale where a point's is the root of its RCS."""
    facing_m2 = (areas_m2 * sight_m).sum(axis=-1) / np.linalg.norm(sight_m, axis=-1)
    return 2j * math.sqrt(np.pi) / wavelength_m * np.maximum(facing_m2, 0)


class SurfaceScattering:
    """Nothing is drawn at random but the girth: flashes and speckle come from the shape alone."""

    def __init__(self, rng: np.random.Generator, height_m: float, wavelength_m: float) -> None:
        girth = rng.uniform(0.8, 1.25)
        scale = np.array([1, girth, girth]) * height_m / 1.72
        self._patches = [ellipsoid_patches(scale * part[3], SPACING_M) for part in _PARTS]
        self._wavelength_m = wavelength_m

    def __call__(
        self, joints_m: np.ndarray, breath_m: np.ndarray, radar_m: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Positions `[times, patches, 3]` and complex amplitudes, in metres."""
        left_m = joints_m[:, sk.LEFT_SHOULDER] - joints_m[:, sk.RIGHT_SHOULDER]
        places_m, areas_m2 = [], []
        for (start, end, centre, _, breathes), (patch_m, patch_m2) in zip(
            _PARTS, self._patches, strict=True
        ):
            bone_m = joints_m[:, end] - joints_m[:, start]
            front_m = np.cross(left_m, bone_m)
            axes = np.stack([bone_m, np.cross(bone_m, front_m), front_m], axis=1)
            axes /= np.linalg.norm(axes, axis=-1, keepdims=True) + 1e-12
            # The chest rises most in front, and hardly at all behind.
            normal = patch_m2 / np.linalg.norm(patch_m2, axis=-1, keepdims=True)
            swell = breathes * normal * (0.55 + 0.45 * normal[:, 2:])
            skin_m = (patch_m + breath_m[:, None, None] * swell) @ axes
            places_m.append((joints_m[:, start] + centre * bone_m)[:, None] + skin_m)
            areas_m2.append(patch_m2 @ axes)
        place_m, area_m2 = np.concatenate(places_m, axis=1), np.concatenate(areas_m2, axis=1)
        amplitudes = lit_amplitudes(area_m2, radar_m - place_m, self._wavelength_m)
        return place_m, SKIN_REFLECTION * amplitudes
