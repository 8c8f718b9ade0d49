"""A picture of one frame: its heatmaps, and skeletons over them."""

import textwrap

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from PIL import Image

from twmhar_ros.display.palette import (
    POSSIBLE_COLOUR,
    SHOWN_MAPS,
    SHOWN_RANGE_DB,
    activity_colour,
    occupant_label,
    verdict,
)
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.occupants.results import Result
from twmhar_ros.skeleton import BONES

TITLE_LETTERS = 130


class FrameFigure:
    """Axes are drawn once; each frame repaints only what changes."""

    def __init__(self, grid: Grid) -> None:
        figure = Figure(figsize=(10, 7.2), dpi=90, layout="constrained")
        self._canvas = FigureCanvasAgg(figure)
        panels = figure.subplots(len(SHOWN_MAPS), 2)
        self._panels = []
        for (title, name), row in zip(SHOWN_MAPS.items(), panels, strict=True):
            for axis, axes, limits_m in zip(
                (1, 2), row, (grid.area.y_m, grid.area.z_m), strict=True
            ):
                image = axes.imshow(
                    [[0]],
                    "bone",
                    origin="lower",
                    extent=(*grid.area.x_m, *limits_m),
                    aspect="auto",
                    vmin=SHOWN_RANGE_DB[0],
                    vmax=SHOWN_RANGE_DB[1],
                    interpolation="bilinear",
                )
                axes.set_title(f"{title}, from {'above' if axis == 1 else 'the side'}", size=10)
                axes.set(
                    xlabel="x (m)" * (title == "breathing"),
                    ylabel=f"{'xyz'[axis]} (m)",
                    autoscale_on=False,
                )
                self._panels.append((name, axis, axes, image))
        figure.colorbar(image, ax=panels, label="dB over the noise", aspect=40, pad=0.01)
        self._title = figure.suptitle(" \n ", size=10, parse_math=False)
        self._canvas.draw()
        self._blank = self._canvas.copy_from_bbox(figure.bbox)

    def draw(self, time_s: float, heatmaps: Heatmaps, result: Result) -> Image.Image:
        self._canvas.restore_region(self._blank)
        for name, axis, axes, image in self._panels:
            image.set_data((heatmaps.top_view(name) if axis == 1 else heatmaps.side_view(name)).T)
            axes.draw_artist(image)
            for artist in _people(axes, axis, result):
                axes.draw_artist(artist)
                artist.remove()
        reasons = textwrap.shorten("; ".join(result.reasons), TITLE_LETTERS) or " "
        self._title.set_text(f"{time_s:.2f} s | {verdict(result)}\n{reasons}")
        self._canvas.figure.draw_artist(self._title)
        return Image.fromarray(np.asarray(self._canvas.buffer_rgba())).convert("RGB")


def _people(axes: Axes, axis: int, result: Result) -> list:
    artists: list = []
    for possible in result.possible_people:
        place_m = possible.position_m[[0, axis]]
        artists += axes.plot(*place_m, marker="$?$", color=POSSIBLE_COLOUR, markersize=12)
    for occupant in result.occupants:
        colour, (x_m, across_m) = activity_colour(occupant.activity), occupant.position_m[[0, axis]]
        if occupant.keypoints_m is None:
            artists += axes.plot(x_m, across_m, "o", color=colour, fillstyle="none", markersize=12)
        else:
            bones_m = occupant.keypoints_m[np.array(BONES)][..., [0, axis]]
            artists.append(
                axes.add_collection(LineCollection(list(bones_m), colors=colour, linewidths=1.5))
            )
        if axis == 1:
            artists.append(axes.annotate(
                occupant_label(occupant), (x_m, across_m), (0, 14), textcoords="offset points",
                color=colour, size=9, ha="center", parse_math=False, clip_on=True,
                bbox={"facecolor": "black", "alpha": 0.6, "linewidth": 0, "pad": 1},
            ))  # fmt: skip
    return artists
