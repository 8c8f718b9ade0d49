import numpy as np
import pytest
from rooms import SMALL, small_scene
from support import results_of

from twmhar_ros.imaging.coverage import CoverageModel
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.occupants.results import Status
from twmhar_ros.pipeline import Pipeline


def strength_db(**values):
    simulator = small_scene(duration_s=2, **values)
    pipeline = Pipeline(simulator.radar)
    for frame in simulator:
        pipeline.push(frame.samples)
    return pipeline.perception.watch.sight.strength_db


def test_the_rooms_echoes_show_a_walls_loss_and_a_receivers_noise():
    def of(loss_db, snr_db):
        return strength_db(wall={"loss_db": loss_db}, hardware={"snr_db": snr_db, "jitter_rad": 0})

    assert of(10, 50) - of(25, 50) == pytest.approx(15, abs=2)
    assert of(10, 50) - of(10, 40) == pytest.approx(10, abs=1)


def test_coverage_grows_while_the_radar_waits_and_ok_comes_only_with_it():
    results = results_of(small_scene(duration_s=60, wall={"loss_db": 30}))
    shares = [results[frame].covered_share for frame in (50, 100, 199, 399, 599)]
    assert shares == sorted(set(shares))
    assert all(each.covered_share >= 0.75 for each in results if each.status == Status.OK)
    assert results[199].waiting_helps


def test_far_sideways_disturbed_and_masked_places_are_seen_less():
    grid = Grid.for_radar(SMALL)
    model, calm = CoverageModel(SMALL, grid), np.ones(grid.cells[:2])
    chance = model.coverage(95, calm, 1, ()).chance
    assert (np.diff(chance[5:, 8]) < 0).all()
    assert (chance[:, 0] < chance[:, 8]).all()
    np.testing.assert_allclose(model.coverage(105, 10 * calm, 1, ()).chance, chance, rtol=1e-4)
    masked = model.coverage(95, calm, 1, [(0.5, 4, -2, 2)])
    assert masked.masked.mean() == 0.5
    assert masked.share == pytest.approx(chance[14:].mean() / 2)
