"""Calibrates an array from someone who walks about, with no reflector and no motion capture."""

import dataclasses
from collections.abc import Iterable, Sequence

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.calibration.autofocus import Autofocus, Focus
from twmhar_ros.imaging.calibration.errors import ChannelErrors, spread_of, virtual_places_m
from twmhar_ros.imaging.calibration.looks import Looks, find_looks, look_period_s, nearest_range_m
from twmhar_ros.imaging.calibration.near_echoes import read_near_echoes
from twmhar_ros.imaging.calibration.stated_wall import with_measured_wall
from twmhar_ros.imaging.calibration.twins import evening, tilt_from_near_echoes
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame

MIN_WALK_S = 5.0
# Bounces off the floor and walls pass for errors, unless the walker's range changes.
MIN_SPAN_M = 1.0
MIN_COHERENCE = 0.2
# An antenna that follows the rest this much less than they follow each other hears no walker.
MIN_ANTENNA_SHARE = 0.3
MAX_DOUBT_DEG = 15.0
# An array that gains less than this was in focus, and its own picture can be trusted to be level.
WAS_FOCUSED_DB = 1.5
# The walk must allow what the coupling suggests, to within this much focus.
EVENING_COST_DB = 0.3
# Errors of each channel are many more to find than those of each antenna, and must earn this.
BY_CHANNEL_GAIN_DB = 0.5
START_S = 1.5
WALKERS_HEIGHT_M = 1.0


def calibrate_from_walk(
    recordings: Sequence[Iterable[Frame]],
    radar: Radar,
    start_m: Sequence[float] | None = None,
    keep_wall: bool = False,
) -> tuple[Radar, dict[str, str]]:
    """The corrected radar and a report. `start_m` is where the walker first moves, as x and y."""
    if radar.frame_shape[:2] == (1, 1):
        raise InputError("one channel has no focus to find; use --reflector for its delay")
    looks = find_looks(recordings, radar)
    report = {"walk": _enough_of(looks, radar)}
    autofocus = Autofocus(looks, radar)
    before = autofocus.focus(ChannelErrors.none(radar))
    errors, focus = autofocus.refined(autofocus.first_guess())
    by_channel = Autofocus(looks, radar, by_channel=True)
    freely = by_channel.refined(errors)
    if freely[1].decibels > focus.decibels + BY_CHANNEL_GAIN_DB:
        autofocus, (errors, focus) = by_channel, freely
    # A wrong tilt, range or wall bends each wavefront, so the focus is found again after them.
    for _ in range(2):
        tilt, report["level"] = _tilt(autofocus, errors, focus, before, start_m)
        errors, focus = autofocus.refined(errors * ChannelErrors.of_tilt(tilt, radar))
        errors *= ChannelErrors.of_tilt(_tilt(autofocus, errors, focus, before, start_m)[0], radar)
        _check(autofocus, focus)
        evened = errors * evening(looks.still, radar, errors)
        if autofocus.focus(evened, focus.sines).decibels > focus.decibels - EVENING_COST_DB:
            errors = evened
        near = read_near_echoes(looks.still, radar, errors)
        walled, report["wall"] = with_measured_wall(radar, near, keep_wall)
        offset_m, report["range"] = _offset_m(
            Autofocus(looks, walled), focus, near.offset_m, start_m
        )
        moved = dataclasses.replace(looks, ranges_m=looks.ranges_m - offset_m / 2)
        autofocus = Autofocus(moved, walled, autofocus.by_channel)
        focus = autofocus.focus(errors)
    offset = ChannelErrors.of_paths(offset_m, radar)
    calibrated = (errors * offset).added_to(walled)
    report["focus"] = (
        f"{focus.decibels - before.decibels:+.1f} dB: a walker's echo adds up to "
        f"{focus.coherence.mean():.0%} of a point's, from {before.coherence.mean():.0%}"
    )
    report["antennas"] = f"{spread_of(calibrated)}; good to {_check(autofocus, focus):.0f} degrees"
    order = ("walk", "focus", "antennas", "level", "range", "wall")
    return calibrated, {key: report[key] for key in order}


def _enough_of(looks: Looks, radar: Radar) -> str:
    walked_s = len(looks.ranges_m) * look_period_s(radar)
    near_m, far_m = np.percentile(looks.ranges_m, [5, 95])
    text = f"{walked_s:.0f} s of movement, from {near_m:.1f} to {far_m:.1f} m"
    span_m = min(MIN_SPAN_M, np.ptp(radar.area.x_m) / 4)
    if walked_s < MIN_WALK_S or far_m - near_m < span_m:
        raise InputError(
            f"the walk does not suffice: it has {text}, and needs {MIN_WALK_S:g} s over "
            f"{span_m:.2g} m of range; walk to and fro for half a minute, beyond "
            f"{nearest_range_m(radar):.1f} m"
        )
    return text


def _check(autofocus: Autofocus, focus: Focus) -> float:
    """How far the phases may be off, in degrees, by how well the walk's two halves agree."""
    if focus.coherence.mean() < max(MIN_COHERENCE, 1.3 / focus.aligned[0, ..., 0].size):
        raise InputError(
            f"the walk does not suffice: its echoes add up to only {focus.coherence.mean():.0%} of "
            "a point's; let one person walk alone, and check the antennas' places and order"
        )
    beam = focus.aligned.mean(axis=(1, 2))
    following = np.abs(np.einsum("ltrk,lk->tr", focus.aligned, beam.conj()))
    for name, shares in (("tx", following.mean(axis=1)), ("rx", following.mean(axis=0))):
        if shares.min() < MIN_ANTENNA_SHARE * np.median(shares):
            raise InputError(f"{name} {shares.argmin()} does not hear the walker; is it connected?")
    first, second = (
        autofocus.residual(focus.aligned[half], focus.coherence[half]).gains
        for half in np.array_split(np.arange(len(beam)), 2)
    )
    doubt_deg = float(np.angle(first / second / (first / second).mean(), deg=True).std() / 2)
    if doubt_deg > MAX_DOUBT_DEG:
        raise InputError(
            f"the walk does not suffice: its two halves give phases {2 * doubt_deg:.0f} degrees "
            "apart; walk for longer and more widely, and keep the radar still"
        )
    return doubt_deg


def _at_start(looks: Looks) -> np.ndarray:
    return looks.times_s <= looks.times_s[0] + START_S


def _tilt(
    autofocus: Autofocus,
    errors: ChannelErrors,
    focus: Focus,
    before: Focus,
    start_m: Sequence[float] | None,
) -> tuple[np.ndarray, str]:
    """A walk fits any tilt, so left and up are each taken from the best other source."""
    radar, looks = autofocus.radar, autofocus.looks
    centre_m = radar.antennas.positions_m.mean(axis=0)
    sources: dict[str, np.ndarray] = {}
    if start_m is not None:
        sine = (start_m[1] - centre_m[1]) / np.hypot(*(start_m - centre_m[:2]))
        sources["--start"] = np.array([np.median(focus.sines[_at_start(looks), 0]) - sine, np.nan])
    sources["the antennas' coupling"] = tilt_from_near_echoes(looks.still, radar, errors)
    if focus.decibels - before.decibels < WAS_FOCUSED_DB:
        sources["the array as it was"] = np.median(focus.sines - before.sines, axis=0)
    upward = (WALKERS_HEIGHT_M - centre_m[2]) / looks.ranges_m
    sources["a walker's height"] = np.array([np.nan, np.median(focus.sines[:, 1] - upward)])
    tilt, said = np.zeros(2), []
    for axis in np.flatnonzero(np.ptp(virtual_places_m(radar), axis=(0, 1))):
        name = next((name for name, sines in sources.items() if np.isfinite(sines[axis])), None)
        if name is None:
            _check(autofocus, focus)
            raise InputError(
                "a walk cannot tell a turn of the whole picture to the left or right, and nor does "
                "this array's coupling; give the place where the walker sets off as --start X Y"
            )
        tilt[axis] = sources[name][axis]
        said.append(f"{('left and right', 'up and down')[axis]} from {name}")
    return tilt, f"a walk cannot fix a tilt of the whole picture; {', '.join(said)}"


def _offset_m(
    autofocus: Autofocus, focus: Focus, coupling_m: float | None, start_m: Sequence[float] | None
) -> tuple[float, str]:
    """The path that is added to every channel. The near echoes give it more finely than a body."""
    text, offset_m, source = "a walk cannot fix a common offset", coupling_m, "the nearest echoes"
    if offset_m is None and start_m is not None:
        centre_m = autofocus.radar.antennas.positions_m.mean(axis=0)
        places_m = autofocus.places_m(0 * focus.sines)[_at_start(autofocus.looks)]
        seen_m = np.median(places_m[:, 0]) - centre_m[0]
        offset_m, source = float(2 * (seen_m - np.hypot(*(start_m - centre_m[:2])))), "--start"
    if offset_m is None:
        return 0.0, f"{text}, and no coupling shows one; it stays as stated, or give --start X Y"
    return offset_m, f"{text}; {offset_m / 2:+.2f} m is taken off, from {source}"
