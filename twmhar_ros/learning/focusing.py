"""Calibrates a radar from labelled walkers, who serve as reflectors at known places.

Minutes of recording are too few for the network to unlearn a blurred image, and ample to focus it.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.ndimage import gaussian_filter1d

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.backprojection import antenna_paths_m
from twmhar_ros.imaging.calibration.autofocus import coherence_of
from twmhar_ros.imaging.calibration.errors import ChannelErrors, spread_of
from twmhar_ros.imaging.calibration.gates import Gate, Profiles
from twmhar_ros.imaging.calibration.looks import most_looks
from twmhar_ros.imaging.calibration.near_echoes import read_near_echoes
from twmhar_ros.imaging.calibration.stated_wall import with_measured_wall
from twmhar_ros.imaging.calibration.twins import evening, tilt_from_near_echoes
from twmhar_ros.mocap.sessions import LabelledRecording
from twmhar_ros.mocap.walk_model import NEARER_THAN_JOINTS_M
from twmhar_ros.radar.description import MAX_PERMITTIVITY, Radar
from twmhar_ros.radar.frames import as_complex, mean_frame
from twmhar_ros.skeleton import SPINE

MIN_SPEED_M_S = 0.3
# Nearer than this, a body is too wide to pass for one reflector.
MIN_RANGE_M = 2.5
MIN_HEIGHT_M = 0.9
SEARCHED_M = 2.0
BODY_DEPTH_M = 0.15
OVERSAMPLING = 4
MIN_LOOKS = 100
ROUNDS = 3
MIN_COHERENCE = 0.2


def focused(
    recordings: Sequence[LabelledRecording], radar: Radar, keep_wall: bool = False
) -> tuple[Radar, dict[str, str]]:
    """The corrected radar, and a report."""
    bins = 2 * math.ceil(SEARCHED_M / radar.sweep.range_resolution_m)
    gate = Gate(radar.sweep, min(max(bins, 8), radar.sweep.samples))
    every_look = (look for each in recordings for look in _looks(each, radar, gate))
    looks = list(itertools.islice(every_look, max(MIN_LOOKS, most_looks(radar))))
    if len(looks) < MIN_LOOKS:
        raise InputError(
            f"people walk beyond {MIN_RANGE_M} m in {len(looks)} frames, and {MIN_LOOKS} are needed"
        )
    echoes, places_m = map(np.array, zip(*looks, strict=True))
    still = Profiles(radar)(mean_frame((f.samples for f in recordings[0].recording), radar))
    walled, report = radar, {}
    # Behind another wall the rays bend otherwise, so the errors are found again.
    for _ in range(2):
        aligned, excess_m = _about_walkers(gate.focused(echoes, walled, places_m), gate)
        errors = _channel_errors(aligned, gate)
        before, after = (coherence_of(a).mean() for a in (aligned, aligned / errors.response(gate)))
        if after < MIN_COHERENCE:
            raise InputError(
                "the echoes do not follow the labels; check the alignment and antennas"
            )
        # A body's echo comes from no one joint, so the coupling is the better guide to up and down.
        upward = np.nan_to_num(tilt_from_near_echoes(still, radar, errors)) * [0, 1]
        errors *= ChannelErrors.of_tilt(upward, radar)
        errors *= evening(still, radar, errors)
        near = read_near_echoes(still, radar, errors)
        walled, report["wall"] = with_measured_wall(radar, near, keep_wall)
    if near.offset_m is not None and abs(excess_m - near.offset_m / 2) < BODY_DEPTH_M:
        # They agree, and a wall's face is a finer mark than a body.
        errors *= ChannelErrors.of_paths(near.offset_m, radar)
    elif near.wall or keep_wall or not walled.wall:
        errors *= ChannelErrors.of_paths(2 * excess_m, radar)
    else:
        walled, errors = _with_excess(walled, errors, excess_m, near.offset_m or 0)
    calibrated = errors.added_to(walled)
    return calibrated, {
        "walk": f"{len(looks)} looks at labelled walkers",
        "focus": f"{10 * math.log10(after / before):+.1f} dB",
        "antennas": spread_of(calibrated),
        "range": f"the walkers' echoes were {excess_m:+.2f} m from their true range",
    } | report


def _looks(
    labelled: LabelledRecording, radar: Radar, gate: Gate
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """What changed since the last frame about a walker's true range, and the walker's place."""
    profiles = Profiles(radar)
    frames = ((t, profiles(as_complex(f.samples, radar)), labelled.label(t)) for t, f in labelled)
    for (before_s, before, earlier), (now_s, now, people) in itertools.pairwise(frames):
        if isinstance(earlier, str) or isinstance(people, str):
            continue
        for person in people.keys() & earlier.keys():
            was_m, is_m = (each[person].keypoints_m[SPINE] for each in (earlier, people))
            walks = math.dist(was_m[:2], is_m[:2]) > MIN_SPEED_M_S * (now_s - before_s)
            if not (walks and is_m[0] > MIN_RANGE_M and is_m[2] > MIN_HEIGHT_M):
                continue
            place_m = (was_m + is_m) / 2
            middle = round(antenna_paths_m(radar, place_m).mean() / radar.sweep.range_resolution_m)
            look = gate.cut(now - before, middle - gate.bins // 2)
            if 0 < (size := np.linalg.norm(look)) < np.inf:
                yield look / size, place_m


def _about_walkers(aligned: np.ndarray, gate: Gate) -> tuple[np.ndarray, float]:
    """Keeps the ranges where the walkers show, and says how much farther that is than they are."""
    steps, bin_m = OVERSAMPLING * gate.bins, gate.sweep.range_resolution_m
    spectra = (np.square(np.abs(np.fft.fft(look, steps))).sum(axis=(0, 1)) for look in aligned)
    power = gaussian_filter1d(sum(spectra), OVERSAMPLING * BODY_DEPTH_M / bin_m, mode="wrap")
    peak_m = np.fft.fftfreq(steps, 1 / (gate.bins * bin_m))[power.argmax()]
    offsets_m = np.fft.fftfreq(gate.bins, 1 / (gate.bins * bin_m))
    kept = np.abs(offsets_m - peak_m) <= 2 * (BODY_DEPTH_M + bin_m)
    return np.fft.ifft(np.fft.fft(aligned) * kept), float(peak_m) + NEARER_THAN_JOINTS_M


def _channel_errors(aligned: np.ndarray, gate: Gate) -> ChannelErrors:
    """Speckle and bounces differ from look to look. What all looks share is the hardware's."""
    reference = aligned[:, aligned.shape[1] // 2, aligned.shape[2] // 2]
    for _ in range(ROUNDS):
        errors = ChannelErrors.fitted(np.einsum("ltrk,lk->trk", aligned, reference.conj()), gate)
        reference = (aligned / errors.response(gate)).mean(axis=(1, 2))
    gains = np.sqrt(np.square(np.abs(aligned)).mean(axis=(0, 3))) + 1e-30
    return ChannelErrors(
        errors.gains * gains / gains.mean(), errors.delays_m - errors.delays_m.mean()
    )


def _with_excess(
    radar: Radar, errors: ChannelErrors, excess_m: float, cable_m: float
) -> tuple[Radar, ChannelErrors]:
    """An unmeasured wall takes what the cables do not, which leaves the near echoes in place."""
    assert radar.wall
    index = math.sqrt(radar.wall.permittivity) + (excess_m - cable_m / 2) / radar.wall.thickness_m
    if not 1 <= index <= math.sqrt(MAX_PERMITTIVITY):
        return radar, errors * ChannelErrors.of_paths(2 * excess_m, radar)
    wall = radar.wall.model_copy(update={"permittivity": round(index**2, 2)})
    radar = Radar.from_values(dict(radar) | {"wall": wall}, "the calibrated radar")
    return radar, errors * ChannelErrors.of_paths(cable_m, radar)
