"""The picture that `twmhar inspect` makes."""

import numpy as np
from matplotlib.figure import Figure

from twmhar_ros.imaging.inspection import Inspection
from twmhar_ros.radar.description import Radar


def _db(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(power + 1e-9 * power.max() + 1e-300)


def inspection_figure(found: Inspection, radar: Radar, duration_s: float) -> Figure:
    figure = Figure(figsize=(10, 8), layout="constrained")
    profile, history, channels = figure.subplots(3, height_ratios=(3, 3, 2))
    range_m = np.arange(radar.sweep.samples) * radar.sweep.range_resolution_m
    profile.plot(range_m, _db(found.profile_power), label="all echoes")
    profile.plot(range_m, _db(found.change_power), label="change between frames")
    profile.axvspan(*radar.area.x_m, alpha=0.1, label="area")
    profile.set(xlabel="range (m)", ylabel="dB", xlim=(0, range_m[-1]))
    profile.legend()
    change_db = _db(found.change_over_time)
    history.imshow(
        change_db,
        aspect="auto",
        origin="lower",
        extent=(0, range_m[-1], 0, duration_s),
        vmin=np.percentile(change_db, 20),
    )
    history.set(xlabel="range (m)", ylabel="time (s)", title="change between frames")
    figure.colorbar(channels.imshow(_db(found.channel_power), aspect="auto"), label="dB")
    channels.set(xlabel="rx", ylabel="tx", title="power in each channel")
    channels.locator_params(integer=True, min_n_ticks=1)
    figure.suptitle("\n".join(problem[:120] for problem in found.problems) or "no problem found")
    return figure
