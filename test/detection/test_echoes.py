"""The parts of detection, on echoes that have a closed form."""

import numpy as np
import pytest
from hypothesis import given, strategies
from rooms import SMALL
from scipy.stats import gamma
from support import free_space_echo, noise, radar_with

from twmhar_ros.detection import waveforms as wf
from twmhar_ros.detection.chest import breath_in
from twmhar_ros.detection.differences import Difference
from twmhar_ros.detection.rhythms import SUSPECT_ENERGY
from twmhar_ros.detection.watch import Watch
from twmhar_ros.imaging.imager import Imager

OPEN_AIR = SMALL.model_copy(update={"wall": None, "frame_rate_hz": 5})
COUPLING = 30 * free_space_echo(OPEN_AIR, (0, 0, 1.05))


def watched(scene_at, duration_s, radar=OPEN_AIR, background=None):
    """With noise of power 1 in each sample."""
    rng, imager, watch = np.random.default_rng(0), Imager(radar), Watch(radar, tracks=False)
    imager.set_background(background)
    for time_s in np.arange(0, duration_s, 1 / radar.frame_rate_hz):
        heatmaps = imager.push(scene_at(time_s) + noise(rng, radar.frame_shape))
        watch.push(heatmaps)
    watch.catch_up()
    return watch, heatmaps


def chest(place_m, time_s, rate_bpm, start_rad=0.0):
    swing_m = 0.003 * np.sin(2 * np.pi * rate_bpm / 60 * time_s + start_rad)
    return free_space_echo(OPEN_AIR, np.add(place_m, (swing_m, 0, 0)))


def places_m(watch, least_energy):
    return sorted(
        each.position_m[:2].tolist() for each in watch.breaths if each.energy > least_energy
    )


@given(strategies.floats(9, 55), strategies.sampled_from([1.5, 7, 24, 60]), strategies.floats(0, 6))
def test_the_rate_is_the_chests_at_every_wavelength_whatever_stands_beside_it(rate_bpm, ghz, rad):
    wavelength_m, time_s = 0.3 / ghz, np.arange(768) / 40
    chest_m = 0.002 * np.sin(2 * np.pi * rate_bpm / 60 * time_s + rad)
    series = 100 * np.exp(4j * np.pi * chest_m / wavelength_m) + 300 * np.exp(1j * rad)
    series += noise(np.random.default_rng(0), series.shape)
    assert breath_in(series, 1 / 40, wavelength_m).rate_bpm == pytest.approx(rate_bpm, abs=0.3)


def test_noise_and_a_random_walk_seldom_give_a_rate():
    steps = noise(np.random.default_rng(0), (100, 48))
    assert not any(breath_in(each, 0.4, 0.2) for each in steps)
    assert sum(bool(breath_in(10 * each.cumsum(), 0.4, 0.2)) for each in steps) <= 2


def test_a_line_in_noise_is_as_rare_as_three_degrees_of_freedom_make_it():
    """The best real line has an amplitude, a phase in time and a phase of the echo."""
    series = noise(np.random.default_rng(0), (48, 200_000))
    energies = wf.line_energies(wf.line_pairs(np.array([20.0]), 0.4, wf.trends(48)), series)
    assert 1 < np.mean(energies > 7) / gamma.sf(7, 1.5) < 2.5


def test_a_ghost_that_is_stronger_than_its_parent_is_still_not_a_person():
    def scene_at(time_s):
        return COUPLING + 2 * chest((3, 0.5, 1), time_s, 15) + 4 * chest((6, -1, 1), time_s, 15)

    np.testing.assert_allclose(places_m(watched(scene_at, 20)[0], 30), [(3, 0.5)], atol=0.15)


def test_two_chests_at_one_rate_that_are_out_of_step_are_two():
    def scene_at(time_s):
        return (
            COUPLING + 2 * chest((3, 0.5, 1), time_s, 15) + 2 * chest((6, -1, 1), time_s, 15, 1.5)
        )

    found_m = places_m(watched(scene_at, 20)[0], 30)
    np.testing.assert_allclose(found_m, [(3, 0.5), (6, -1)], atol=0.15)


def test_a_breath_too_faint_for_one_window_is_found_in_two_minutes_though_its_rate_wanders():
    def scene_at(time_s):
        return COUPLING + 0.11 * chest((4, 0, 1), time_s, 16, 2 * np.sin(time_s / 15))

    assert not places_m(watched(scene_at, 20)[0], SUSPECT_ENERGY)
    np.testing.assert_allclose(places_m(watched(scene_at, 120)[0], 22), [(4, 0)], atol=0.3)


@pytest.mark.parametrize(
    ("furniture", "body_before", "body_now", "difference"),
    [
        (1, 0, 0, Difference.SLIGHT),
        (1, 0, 1, Difference.ADDED),
        (0.6, 0, 0, Difference.DIMMED),
        (1, 1, 0, Difference.PERHAPS_REMOVED),
        (1, 5, 0, Difference.REMOVED),
    ],
)
def test_a_body_a_hole_and_a_shadow_differ(furniture, body_before, body_now, difference):
    cupboard, body = (free_space_echo(OPEN_AIR, (x_m, 0, 1)) for x_m in (4, 4.025))
    background = [COUPLING + cupboard + body_before * body]
    now = COUPLING + furniture * cupboard + body_now * body
    watch, heatmaps = watched(lambda _: now, 1, background=background)
    assert watch.differences.at(np.array([4, 0, 1]), heatmaps.background_echoes) == difference


def test_the_window_is_19_s_at_every_frame_rate():
    for rate_hz in (2, 7, 20, 200):
        history = Watch(radar_with(frame_rate_hz=rate_hz, sweep={"duration_s": None}), True).history
        assert len(history.ring) * history.period_s == pytest.approx(19.2, abs=0.25)
