import numpy as np
import pytest
from hypothesis import given, settings, strategies
from scipy.ndimage import maximum_filter
from scipy.optimize import minimize_scalar
from support import RADAR, echo, free_space_echo, noise, peak_m, radar_with, shared

from twmhar_ros.bench.peers import scikit_radar_volume, xwr_spectrum
from twmhar_ros.errors import InputError
from twmhar_ros.imaging.backprojection import BackProjection
from twmhar_ros.imaging.breathing import BreathingFilters
from twmhar_ros.imaging.fourier import FourierImaging
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.imager import Imager
from twmhar_ros.imaging.stream import HeatmapStream
from twmhar_ros.radar.propagation import optical_path_m
from twmhar_ros.radar.recording import Recording

OPEN_AIR = radar_with(wall=None)
WINDOW = np.hanning(258)[1:-1]


def fermat_path_m(depth_m, sideways_m, thickness_m=0.24, permittivity=4.5):
    def path_m(in_wall_m):
        in_air_m = np.hypot(depth_m - thickness_m, sideways_m - in_wall_m)
        return in_air_m + permittivity**0.5 * np.hypot(thickness_m, in_wall_m)

    return minimize_scalar(path_m, bounds=(-0.1, 1)).fun


def fine_grid(x_m, y_m, z_m, cells=(41, 41, 41)):
    area = {
        "x_m": (x_m - 0.5, x_m + 0.5),
        "y_m": (y_m - 0.5, y_m + 0.5),
        "z_m": (z_m - 0.5, z_m + 0.5),
    }
    return Grid(area=area, cells=cells)


def brightest_m(grid, volume):
    return grid.voxels_m().reshape(-1, 3)[np.abs(volume).argmax()]


def error_db(image, reference):
    return 10 * np.log10(np.sum(np.abs(image - reference) ** 2) / np.sum(np.abs(reference) ** 2))


@given(strategies.floats(2, 15), strategies.floats(0, 3))
def test_the_path_through_the_wall_is_fermats_to_a_centimetre(depth_m, sideways_m):
    exact_m = fermat_path_m(depth_m, sideways_m)
    assert optical_path_m(depth_m, sideways_m, 0.24, 4.5) == pytest.approx(exact_m, abs=0.01)


def test_a_reflector_7_m_behind_brick_is_imaged_within_5_cm_and_27_cm_off_if_the_wall_is_ignored():
    place_m, grid = np.array([7, 1, 1.2]), fine_grid(7, 1, 1.2)
    paths_m = np.array(
        [fermat_path_m(7, np.hypot(*(place_m - a)[1:])) for a in RADAR.antennas.positions_m]
    )
    sweeps = echo(RADAR, paths_m[:4, None] + paths_m[4:]) * WINDOW
    assert np.linalg.norm(brightest_m(grid, BackProjection(RADAR, grid)(sweeps)) - place_m) < 0.05
    displaced_m = brightest_m(grid, BackProjection(OPEN_AIR, grid)(sweeps))[0] - 7
    assert displaced_m == pytest.approx(0.24 * (4.5**0.5 - 1), abs=0.04)


@settings(max_examples=8)
@given(strategies.integers(0, 1000))
def test_any_layout_gives_the_matched_filter(seed):
    rng = np.random.default_rng(seed)
    tx, rx = (
        rng.uniform((-0.2, -1, 0.2), (0, 1, 2), (rng.integers(1, 6), 3)).tolist() for _ in range(2)
    )
    radar, grid = (
        radar_with(wall=None, antennas={"tx": tx, "rx": rx}),
        fine_grid(3, 1, 1, (7, 5, 3)),
    )
    sweeps = free_space_echo(radar, rng.normal((3, 1, 1), 0.2)) * WINDOW
    exact = [
        np.vdot(free_space_echo(radar, voxel_m), sweeps)
        for voxel_m in grid.voxels_m().reshape(-1, 3)
    ]
    assert error_db(BackProjection(radar, grid)(sweeps).ravel(), np.array(exact)) < -30


@pytest.mark.parametrize(
    ("changes", "cells"),
    [
        ({}, (128, 32, 6)),
        ({}, (5, 3, 2)),  # voxels too far apart to share a block
        ({"antennas": {"tx": [(0, 0, 1)], "rx": [(0, 0.1, 1)]}}, (128, 1, 1)),
        ({"sweep": {"samples": 129, "start_frequency_hz": 77e9}}, (64, 8, 1)),
        ({"area": {"y_m": (-60, 60)}}, (16, 32, 1)),  # past the range at which echoes wrap
    ],
)
def test_echoes_from_everywhere_give_the_matched_filter_all_over_the_area(changes, cells):
    radar, rng = radar_with(wall=None, **changes), np.random.default_rng(0)
    grid = Grid(area=radar.area, cells=cells)
    sweeps = noise(rng, radar.frame_shape) * np.hanning(radar.sweep.samples + 2)[1:-1]
    voxels_m = grid.voxels_m().reshape(-1, 3)
    some = rng.permutation(len(voxels_m))[:100]
    exact = np.array([np.vdot(free_space_echo(radar, each), sweeps) for each in voxels_m[some]])
    assert error_db(BackProjection(radar, grid)(sweeps).ravel()[some], exact) < -33


def test_the_image_is_scikit_radars():
    grid = fine_grid(5, -1, 1, (16, 12, 4))
    sweeps = (
        free_space_echo(OPEN_AIR, (5.1, -0.9, 1.1)) + free_space_echo(OPEN_AIR, (4.7, -1.2, 0.7))
    ) * WINDOW
    ours, theirs = (
        np.abs(BackProjection(OPEN_AIR, grid)(sweeps)),
        np.abs(scikit_radar_volume(OPEN_AIR, grid, sweeps)),
    )
    assert error_db(ours / np.linalg.norm(ours), theirs / np.linalg.norm(theirs)) < -30


def test_the_fourier_method_reads_xwrs_spectrum():
    sweeps = (free_space_echo(OPEN_AIR, (10, -2, 1.8)) * WINDOW).astype(np.complex64)
    ours = np.abs(FourierImaging(OPEN_AIR, Grid.for_radar(OPEN_AIR))(sweeps))
    theirs = np.abs(xwr_spectrum(OPEN_AIR)(sweeps))
    brightest = np.sort(ours, axis=None)[-20:]
    assert np.abs(theirs[theirs > brightest[0] / 2] / brightest[:, None] - 1).min(1).max() < 1e-4
    assert brightest[-1] > 0.85 * theirs.max()


def test_the_fourier_method_finds_a_far_reflector_within_its_cells():
    grid = Grid.for_radar(OPEN_AIR)
    volume = FourierImaging(OPEN_AIR, grid)(free_space_echo(OPEN_AIR, (10, -2, 1.8)) * WINDOW)
    assert (np.abs(brightest_m(grid, volume) - (10, -2, 1.8)) < (0.15, 0.3, 0.5)).all()
    with pytest.raises(InputError, match="evenly spaced"):
        FourierImaging(radar_with(antennas={"tx": [[0, 0, 0.5], [0, 0, 0.6], [0, 0, 1.5]]}), grid)


def test_each_map_shows_its_own_kind_of_target_at_the_right_level_and_rate():
    rng, imager = np.random.default_rng(0), Imager(OPEN_AIR)
    grid, clutter = imager.grid, 3 * free_space_echo(OPEN_AIR, (9, 0, 1))
    box_m, walker_m, chest_m = (
        grid.voxels_m()[z, x, y] for z, x, y in ((2, 30, 8), (2, 90, 20), (3, 50, 24))
    )
    box = 0.2 * free_space_echo(OPEN_AIR, box_m)
    imager.set_background([clutter])
    for time_s in np.arange(-400, 1) / 20:
        walker = free_space_echo(OPEN_AIR, walker_m + np.array([0.3 * time_s, 0, 0])) * (
            time_s > -3
        )
        chest = free_space_echo(
            OPEN_AIR, chest_m + np.array([0.003 * np.sin(2 * np.pi * 17 / 60 * time_s), 0, 0])
        )
        heatmaps = imager.push(
            clutter + box + 0.05 * walker + 0.1 * chest + noise(rng, box.shape, 0.1)
        )
    for name, place_m in (("static", box_m), ("dynamic", walker_m), ("breathing_steady", chest_m)):
        assert np.linalg.norm(peak_m(grid, heatmaps.top_view(name)) - place_m[:2]) < 0.2
    assert heatmaps.noise_floor == pytest.approx(0.1, rel=0.05)
    integration_db = 10 * np.log10(box.size / 1.5)
    assert heatmaps.side_view("static")[30, 2] == pytest.approx(
        20 * np.log10(2) + integration_db, abs=0.5
    )
    assert heatmaps.top_view("breathing_rate_bpm")[50, 24] == pytest.approx(17, abs=0.2)
    assert heatmaps.top_view("breathing_steady_height_m")[50, 24] == pytest.approx(
        chest_m[2], abs=0.1
    )
    assert heatmaps.top_view("doppler")[90, 20] > 0.3


@pytest.mark.parametrize("scale", [1e-9, 1e9])
def test_the_scale_of_the_samples_does_not_matter(scale):
    frames = noise(np.random.default_rng(0), (6, *RADAR.frame_shape)) + free_space_echo(
        RADAR, (4, 0, 1)
    )
    plain, scaled = Imager(RADAR), Imager(RADAR)
    for frame in frames:
        expected, got = plain.push(frame), scaled.push(frame * scale)
    assert np.allclose(got.vertical, expected.vertical, atol=0.05)


def test_jitter_under_strong_clutter_is_taken_out():
    rng, imager = np.random.default_rng(0), Imager(OPEN_AIR)
    scene = 30 * echo(OPEN_AIR, np.full((4, 16), 0.1)) + 10 * free_space_echo(OPEN_AIR, (5, 0, 1))
    for _ in range(40):
        heatmaps = imager.push(scene * np.exp(0.01j * rng.normal()) + noise(rng, scene.shape))
    # Left in, it would stand 20 dB above the noise.
    assert heatmaps.top_view("motion_sustained").max() < 4


def test_a_grid_past_the_limit_is_refused():
    with pytest.raises(InputError, match="4096 x 4096 x 4096 cells is past the limit"):
        Grid.from_values({"area": RADAR.area, "cells": (4096, 4096, 4096)}, "test")
    many = radar_with(antennas={"rx": RADAR.antennas.rx * 16})
    with pytest.raises(InputError, match="1024 channels is past the limit"):
        BackProjection(many, Grid(area=RADAR.area, cells=(512, 32, 6)))


def test_both_movers_of_a_real_77_ghz_radar_are_within_15_cm():
    recording = Recording(shared("recordings/real-mimo-77ghz"))
    stream = HeatmapStream(recording.radar)
    heatmaps = [stream.push(frame.samples) for frame in recording][-1]
    dynamic_db = heatmaps.top_view("dynamic")
    peaks_db = np.where(dynamic_db == maximum_filter(dynamic_db, (7, 3)), dynamic_db, -99)
    for place_m in ((2.90, -0.40), (2.88, 0.70)):
        assert np.linalg.norm(peak_m(heatmaps.grid, peaks_db) - place_m) < 0.15
        peaks_db.flat[peaks_db.argmax()] = -99


def test_noise_gives_no_stronger_lines_at_slow_rates_than_at_quick_ones():
    rng, filters = np.random.default_rng(0), BreathingFilters(3, 20_000, 2.5)
    for _ in range(60):
        filters.update(noise(rng, (3, 20_000)))
    slow, quick = (filters.line_power[abs(filters.rate_bpm - bpm) < 2] for bpm in (7, 25))
    assert np.percentile(slow, 99.5) < 1.1 * np.percentile(quick, 99.5)
