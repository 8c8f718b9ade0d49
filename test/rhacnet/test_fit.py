import dataclasses

import numpy as np
import pytest
from support import RADAR, peak_m, person, radar_with, scene, shipped_weights

from twmhar_ros.evaluation.scenes import mounted
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.heatmaps import FLOOR_DB
from twmhar_ros.imaging.imager import Imager
from twmhar_ros.rhacnet.fit import Regridder


def misfit(radar, **changes):
    return shipped_weights().card.model_copy(update=changes).misfit(radar, Grid.for_radar(radar))


@pytest.mark.parametrize(
    "radar",
    [
        radar_with(area={"x_m": (2, 6), "y_m": (-1, 2.5), "z_m": (0, 2)}),
        mounted(RADAR, -0.4),
        mounted(RADAR, 0.5),
    ],
)
def test_the_shipped_weights_take_a_smaller_area_or_another_mount_and_older_ones_do_not(radar):
    assert misfit(radar) is None
    assert misfit(radar, crops=False, mounts_m=(0, 0))


def test_a_larger_area_a_higher_mount_or_one_antenna_moved_is_named():
    assert "not inside" in misfit(radar_with(area={"y_m": (-4, 3)}))
    assert "mounted +0.90 m" in misfit(mounted(RADAR, 0.9))
    moved = (0, 0, 0.4), *RADAR.antennas.tx[1:]
    assert "antennas.tx" in misfit(radar_with(antennas={"tx": moved}))


def test_a_smaller_area_keeps_its_places_on_the_networks_grid_and_is_blank_outside():
    small = radar_with(sweep={"samples": 128}, area={"x_m": (2, 7), "y_m": (-1, 2.5)})
    simulator = scene(person("waving", 5, 1.5), duration_s=1, radar=small)
    imager, grid = Imager(small), Grid.for_radar(RADAR)
    heatmaps = [imager.push(frame.samples) for frame in simulator][-1]
    laid = Regridder(grid, heatmaps.grid)(dataclasses.replace(heatmaps))
    own, theirs = heatmaps.top_view("dynamic"), laid.top_view("dynamic")
    np.testing.assert_allclose(peak_m(grid, theirs), peak_m(heatmaps.grid, own), atol=0.15)
    assert (theirs[grid.centres_m(0) > 7] == FLOOR_DB).all()
    assert (theirs[:, grid.centres_m(1) < -1] == FLOOR_DB).all()
