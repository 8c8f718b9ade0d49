"""A picture by which to judge an alignment: captured skeletons over what the radar saw."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from twmhar_ros.imaging.grid import Grid
from twmhar_ros.mocap.alignment import Alignment
from twmhar_ros.mocap.sightings import Change, Sightings
from twmhar_ros.mocap.take import Take
from twmhar_ros.skeleton import BONES, PELVIS

MOMENTS = 6
SHOWN_DB = 25
PATH_POINTS = 2000
MOCAP_COLOUR = "#e69f00"


def alignment_figure(
    grid: Grid,
    take: Take,
    alignment: Alignment,
    sightings: Sightings,
    maps: list[Change],
) -> Figure:
    figure = Figure(figsize=(11, 9), dpi=90, layout="constrained")
    panels = figure.subplots(1 + MOMENTS // 2, 2)
    times_s, places_m, _ = (each[:: 1 + len(each) // PATH_POINTS] for each in sightings)
    pelvis_m = np.full((len(times_s), len(take.people), 3), np.nan)
    for index, time_s in enumerate(times_s):
        for person, skeleton in (alignment.people_at(take, time_s) or {}).items():
            pelvis_m[index, person] = skeleton.keypoints_m[PELVIS]
    for axis, (axes, seen_m) in enumerate(
        zip(panels[0], (places_m.real, places_m.imag), strict=True)
    ):
        axes.plot(times_s, seen_m, ".", markersize=3, label="radar")
        axes.plot(times_s, pelvis_m[..., axis], color=MOCAP_COLOUR)[0].set_label("motion capture")
        axes.set(xlabel="radar time (s)", ylabel=f"{'xy'[axis]} (m)")
    panels[0, 0].legend()
    for axes, (time_s, power, _) in zip(panels[1:].flat, maps, strict=False):
        power_db = 10 * np.log10(power.T / power.max() + 1e-9)
        extent = (*grid.area.x_m, *grid.area.y_m)
        axes.imshow(power_db, "bone", vmin=-SHOWN_DB, origin="lower", extent=extent)
        axes.set(title=f"movement at {time_s:.2f} s, from above", autoscale_on=False)
        for skeleton in (alignment.people_at(take, time_s) or {}).values():
            bones_m = skeleton.keypoints_m[np.array(BONES)][..., :2]
            axes.add_collection(LineCollection(list(bones_m), colors=MOCAP_COLOUR))
    figure.suptitle(
        f"clock offset {alignment.clock_offset_s:.3f} s, median miss {alignment.residual_m} m"
    )
    return figure
