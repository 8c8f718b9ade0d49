"""What the echoes say of one place: a breath, any sign of life, a body, or a machine."""

import numpy as np
from scipy.ndimage import maximum_filter

from twmhar_ros.detection.changes import CLUTTER_WANDER
from twmhar_ros.detection.chest import Breath, breath_in, is_short_arc
from twmhar_ros.detection.detections import BODY_M
from twmhar_ros.detection.faint import SAME_RATE_BPM
from twmhar_ros.detection.history import WINDOW_S, power_of
from twmhar_ros.detection.rhythms import CLEAR_ENERGY, Cause, Rhythm
from twmhar_ros.detection.watch import Watch
from twmhar_ros.detection.waveforms import without

# Drift, sway and a fan that swivels all pass for a breath of fewer cycles than this.
MIN_CYCLES = 2.7
# A breath that has fallen to this share of its strength has stopped.
STOPPED_SHARE = 0.08
# A body that stays has at least this share of the echo that it had on its way there.
REMAINING_SHARE = 0.25
ARRIVAL_S = 6.0
# Around a breath, other change is less than this share of it, and a breath that turns its echo by
# little is less than this share of the body's echo.
RESTLESS_SHARE = 0.35
# Even a waving body has this much slow change for its quick change. Most fans have far less.
BODY_SLOWNESS = 0.6
# It takes this long to tell a fan from someone who waves.
MACHINES_KNOWN_S = 2.7
# The largest of a body's worth of noise powers stays below this many times their mean.
OVER_NOISE = 6.0


def breath_at(
    watch: Watch, place_m: np.ndarray, own: Rhythm | None, resting_s: float
) -> Breath | None:
    """The breath of someone who has rested there for that long. `own` is their rhythm."""
    history, window = watch.history, watch.window
    if not window or not watch.followers:
        return None
    if own and own.waveform is None:
        return Breath(own.rate_bpm, ()) if own.energy > CLEAR_ENERGY else None
    # Where a breath moves the echo along a line, anything else that moves there is restlessness.
    if is_short_arc(history.radar.sweep.wavelength_m) and (not own or is_restless(watch, own)):
        return None
    if own:
        voxel = own.voxel
    elif watch.followers.holds_a_ghost(place_m):
        return None
    else:
        rows, columns = history.around(history.cell_at(place_m), BODY_M / 3)
        energies = window.energies.reshape(history.grid.volume_shape)[:, rows, columns]
        z, x, y = map(int, np.unravel_index(energies.argmax(), energies.shape))
        voxel = z, rows.start + x, columns.start + y
    order = history.order[-max(1, int(resting_s / history.period_s)) :]
    series = history.ring[order, *voxel] / history.sample_noise_power**0.5
    if own and len(order) == len(window.series):
        others = [
            each.waveform
            for each in watch.breaths
            if each.waveform is not None
            and each.energy > CLEAR_ENERGY
            and abs(each.rate_bpm - own.rate_bpm) > SAME_RATE_BPM
        ]
        series = without(np.reshape(others, (-1, len(order))), series)
    breath = breath_in(series, history.period_s, history.radar.sweep.wavelength_m)
    if breath and breath.rate_bpm * len(order) * history.period_s / 60 < MIN_CYCLES:
        # So few cycles are a breath only if nothing else has happened there.
        is_alone = own and abs(own.rate_bpm - breath.rate_bpm) < SAME_RATE_BPM and not own.outshone
        return breath if is_alone else None
    return breath


def is_restless(watch: Watch, rhythm: Rhythm) -> bool:
    """Whether the body around a rhythm does much more than breathe."""
    history, window = watch.history, watch.window
    assert window
    about = history.around(rhythm.voxel[1:], BODY_M * 2 / 3)
    other = window.restless[about].max() / len(window.series) * history.sample_noise_power
    other += sum(
        each.power
        for each in window.rhythms
        if each is not rhythm
        and each.cause != Cause.DRIFT
        and each.energy > CLEAR_ENERGY
        and each.shares_a_body_with(rhythm)
    )
    is_deep = rhythm.power > RESTLESS_SHARE * watch.changes.clutter[about].max()
    is_short = is_short_arc(history.radar.sweep.wavelength_m)
    return bool(other > RESTLESS_SHARE * rhythm.power or (is_deep and is_short))


def moves_at(watch: Watch, place_m: np.ndarray) -> bool:
    """More than a breath would: the jerk is well above the floor, and not far below the step."""
    history, changes = watch.history, watch.changes
    about = history.around(history.cell_at(place_m), BODY_M / 2)
    jerk, step = changes.powers[0][about].max(), changes.powers[1][about].max()
    quiet = OVER_NOISE * history.noise_power + CLUTTER_WANDER * changes.clutter[about].max()
    return bool(jerk > max(quiet, step / 3))


def shows_life(watch: Watch, place_m: np.ndarray, own: Rhythm | None) -> bool:
    """Until a breath could have shown, whatever is detected is taken to be alive."""
    history = watch.history
    # A breath that has just stopped leaves a rhythm of few cycles, which is no sign of anything.
    if own and own.rate_bpm * len(history.order) * history.period_s / 60 > MIN_CYCLES:
        return True
    if own and own.lasts and own.energy > CLEAR_ENERGY and not is_restless(watch, own):
        return True
    if not watch.followers or (history.count < len(history.ring) and not own):
        return True
    return stirs_at(watch, place_m) and not (not own and watch.followers.holds_a_ghost(place_m))


def stirs_at(watch: Watch, place_m: np.ndarray) -> bool:
    """Whether anything changes there just now, beyond the place's own floor."""
    history = watch.history
    about = history.around(history.cell_at(place_m), BODY_M / 2)
    jerk, step = watch.changes.powers[:2, *about].max(axis=(1, 2))
    usual = max(watch.changes.floor[about].max(), history.noise_power)
    return bool(max(jerk, step * history.quicks_a_sample) > OVER_NOISE * usual)


def body_remains(watch: Watch, place_m: np.ndarray) -> bool:
    """Whether a still echo stands where someone was just seen, that was not there before."""
    history = watch.history
    about = history.around(history.cell_at(place_m), BODY_M)
    recent = history.ring[:, :, *about][history.order[-round(ARRIVAL_S / history.period_s) :]]
    if len(recent) < 3:
        return False
    differences = power_of(recent - recent[0])
    # What they left behind when they got up is a difference too, but a loss.
    gains = (differences[-1] * (power_of(recent[-1]) > differences[-1] / 2)).max(axis=0)
    # What still rises at the edge of this place is the flank of something beside it.
    is_peak = gains == maximum_filter(gains, 3)
    if watch.has_bearing:
        is_peak[:, [0, -1]] = False
    added = gains.max(where=is_peak, initial=0)
    is_still = power_of(recent[-1] - recent[-2]).max() < added / 8
    return bool(is_still and added > REMAINING_SHARE * differences.max())


def is_machine(watch: Watch, place_m: np.ndarray) -> bool:
    history, changes = watch.history, watch.changes
    about = history.around(history.cell_at(place_m), BODY_M / 2)
    slow, steady = changes.powers[2][about].max(), changes.floor[about].max()
    is_known = history.watched_s >= MACHINES_KNOWN_S
    return bool(is_known and slow < BODY_SLOWNESS * steady and trembles_at(watch, place_m))


def trembles_at(watch: Watch, place_m: np.ndarray) -> bool:
    """Steady quick change that stays in its place: a machine's, or a waving body's."""
    history = watch.history
    about = history.around(history.cell_at(place_m), BODY_M / 2)
    return bool(watch.changes.machine_power[about].any()) and not travels_at(watch, place_m)


def travels_at(watch: Watch, place_m: np.ndarray) -> bool:
    """No machine does. Before the floor is known, nothing else tells a walker from one."""
    history = watch.history
    about = history.around(history.cell_at(place_m), BODY_M)
    return history.watched_s < WINDOW_S / 2 and watch.changes.shift_m(about) > BODY_M / 3


def changes_at(watch: Watch, place_m: np.ndarray) -> bool:
    """By more than noise and a wandering receiver would."""
    history, changes = watch.history, watch.changes
    about = history.around(history.cell_at(place_m), BODY_M / 2)
    jerk, step, sway = changes.powers[:, *about].max(axis=(1, 2))
    wander = CLUTTER_WANDER * changes.clutter[about].max()
    quick = jerk > OVER_NOISE * history.noise_power + wander
    return bool(quick or max(step, sway) > OVER_NOISE * history.sample_noise_power + wander)
