import numpy as np
import pytest
from hypothesis import given, settings, strategies
from support import RADAR, free_space_echo, peak_m, person, radar_with, results_of, scene, shared

from twmhar_ros import skeleton as sk
from twmhar_ros.errors import InputError
from twmhar_ros.evaluation.scenes import training_scenario
from twmhar_ros.imaging.imager import Imager
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S
from twmhar_ros.simulation.echoes import Channel, point_echoes
from twmhar_ros.simulation.library import load_segments
from twmhar_ros.simulation.scattering import MODELS
from twmhar_ros.simulation.surface import ellipsoid_patches, lit_amplitudes

TINY = radar_with(
    sweep={"samples": 8, "bandwidth_hz": 5e7}, antennas={"tx": [[0, 0, 1]], "rx": [[0, 0, 1]]}
)
ANTENNAS_M = RADAR.antennas.positions_m


def open_air_echoes(place_m, travel_m=(0, 0, 0), floor_gain=0):
    signs, gains = np.array([[1.0, 1, 1], [1, 1, -1]]), np.array([1, floor_gain], complex)
    channel = Channel(
        1e9, 1e9 / 256, 256, 4, 0.0, 0.1, 0.0, 1.0, 0.0, signs, np.zeros((2, 3)), gains
    )
    return point_echoes(
        channel,
        ANTENNAS_M,
        np.array([place_m], float),
        np.array([travel_m], float),
        np.ones(1, complex),
    )


def leg(place_m):
    distance_m = np.linalg.norm(ANTENNAS_M - place_m, axis=1)[:, None]
    return (
        np.exp(2j * np.pi * RADAR.sweep.frequencies_hz * distance_m / SPEED_OF_LIGHT_M_S)
        / distance_m
    )


@given(strategies.floats(1, 15), strategies.floats(-3, 3), strategies.floats(0.1, 2))
def test_a_point_and_its_floor_bounces_follow_the_closed_form(x_m, y_m, z_m):
    legs = leg((x_m, y_m, z_m)) - 0.5 * leg((x_m, y_m, -z_m))
    expected = legs[:4, None] * legs[4:]
    assert (
        np.abs(open_air_echoes((x_m, y_m, z_m), floor_gain=-0.5) - expected).max()
        < 2e-3 * np.abs(expected).max()
    )


def test_physical_optics_gives_an_ellipsoid_its_closed_form_cross_section():
    half_axes_m, wavelength_m = np.array([0.4, 0.3, 0.2]), 0.02
    places_m, areas_m2 = ellipsoid_patches(half_axes_m, 0.002)
    amplitudes = lit_amplitudes(areas_m2, np.array([0, 0, 1]), wavelength_m)
    rcs_m2 = abs(amplitudes @ np.exp(4j * np.pi * places_m[:, 2] / wavelength_m)) ** 2
    assert rcs_m2 == pytest.approx(np.pi * (0.4 * 0.3 / 0.2) ** 2, rel=0.05)


def test_the_surface_model_is_never_trained_on_and_its_people_are_still_found():
    trained = (training_scenario(RADAR, None, 0, index) for index in range(50))
    assert "surface" not in {*MODELS, *(p.scattering for each in trained for p in each.people)}
    results = results_of(scene(person("walking", 5, 1, scattering="surface"), duration_s=2))
    assert [each.activity for each in results[-1].occupants] == ["walking"]


def test_walking_during_the_sweep_shifts_the_echo_as_fmcw_theory_says():
    profile = np.abs(np.fft.fft(open_air_echoes((6, 0, 1), travel_m=(0.05, 0, 0))[1, 8], 25600))
    still = np.abs(np.fft.fft(free_space_echo(RADAR, (6.025, 0, 1))[1, 8], 25600))
    assert (profile.argmax() - still.argmax()) * 0.0015 == pytest.approx(
        0.05 * 1.5e9 / 1e9, abs=0.005
    )


def test_the_antennas_back_is_as_deaf_as_stated():
    ratio = np.abs(open_air_echoes((-4, 0, 1))).mean() / np.abs(open_air_echoes((4, 0, 1))).mean()
    assert ratio == pytest.approx(0.1**2, rel=0.01)


def test_a_seed_fixes_every_sample_and_the_background_does_not_disturb_them():
    first, again, other = (scene({}, seed=seed, duration_s=0.2) for seed in (1, 1, 2))
    list(again.background())
    frames = [np.array([frame.samples for frame in each]) for each in (first, again, other)]
    assert np.array_equal(frames[0], frames[1])
    assert not np.allclose(frames[0], frames[2])


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"sweep": {"sample_type": "real"}},
        {"sweep": {"phase_sign": -1, "waveform": "stepped"}},
        {
            "corrections": {
                "cable_delay_s": 2e-8,
                "phase_deg": np.arange(64).reshape(4, 16) ** 2 % 360,
            }
        },
    ],
)
def test_any_radar_sees_a_reflector_where_it_is_and_as_strong_as_stated(changes):
    hardware = {"snr_db": 50, "gain_error_db": 0, "phase_error_deg": 0}
    simulator = scene(
        radar=radar_with(**changes), duration_s=1, reflectors=[{"position_m": (10, 0.47, 1)}],
        hardware=hardware, room={"bounce": 0}, wall={"loss_db": 20, "mismatch": 0},
    )  # fmt: skip
    imager = Imager(simulator.radar)
    imager.set_background(simulator.background())
    heatmaps = [imager.push(frame.samples) for frame in simulator][-1]
    assert np.linalg.norm(peak_m(imager.grid, heatmaps.top_view("static")) - (10, 0.47)) < 0.15
    assert heatmaps.side_view("static").max() == pytest.approx(30, abs=4)


@settings(max_examples=3)
@given(strategies.integers(0, 1000))
def test_people_roam_for_minutes_through_every_activity_like_bodies(seed):
    frames = list(scene({}, {}, radar=TINY, seed=seed, duration_s=150))
    joints_m, activities = (
        np.array([f.keypoints_m for f in frames]),
        np.array([f.activities for f in frames]),
    )
    assert set(activities[:, 0]) == {-1, *range(6)}
    assert np.linalg.norm(np.diff(joints_m[:, :, sk.PELVIS], axis=0), axis=-1).max() * 20 < 2.5
    assert np.linalg.norm(np.diff(joints_m, axis=0), axis=-1).max() * 20 < 14
    thigh_m = np.linalg.norm(joints_m[:, :, sk.LEFT_KNEE] - joints_m[:, :, sk.LEFT_HIP], axis=-1)
    assert np.ptp(thigh_m, axis=0).max() < 0.01
    assert joints_m[..., 2].min() > 0
    assert np.abs(joints_m[:, :, sk.PELVIS, 1]).max() < 3.3
    head_m = {
        name: joints_m[activities == index][:, sk.HEAD, 2].mean()
        for index, name in enumerate(sk.ACTIVITIES)
    }
    assert head_m["standing"] > head_m["sitting"] > head_m["lying"]


def test_a_fall_takes_about_a_second():
    script = [{"activity": "standing", "duration_s": 1}, {"activity": "falling"}]
    head_m = np.array(
        [f.keypoints_m[0, sk.HEAD, 2] for f in scene({"script": script}, radar=TINY, duration_s=3)]
    )
    assert head_m[18] > 1.3
    assert head_m[44] < 0.7


def test_no_performer_is_in_two_splits_and_captured_walkers_keep_walking():
    folder = shared("motion")
    splits = {(segment.performer, segment.split) for segment in load_segments(folder)}
    assert len(splits) == len(dict(splits))
    assert set(dict(splits).values()) == {"train", "validation", "test"}
    walker = person("walking", 8, 0, motion_folder=folder)
    pelvis_m = np.array(
        [f.keypoints_m[0, sk.PELVIS] for f in scene(walker, radar=TINY, duration_s=30)]
    )
    steps_m = np.linalg.norm(np.diff(pelvis_m, axis=0), axis=1)
    assert steps_m.sum() > 10
    assert steps_m.max() < 0.15


def test_a_folder_that_is_not_motion_capture_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"clips\.csv"):
        scene(person("walking", 8, 0, motion_folder=tmp_path))


def test_grafted_gestures_keep_the_legs_their_bones_and_their_facing():
    def joints_m(**more):
        sitter = person("sitting", 5, 0, heading_deg=90, **more)
        return np.array([frame.keypoints_m[0] for frame in scene(sitter, radar=TINY, duration_s=6)])

    own_m, grafted_m = joints_m(), joints_m(motion_folder=shared("motion"), gestures="waving")
    assert grafted_m[:, sk.PELVIS, 2].max() < 0.85
    assert np.ptp(grafted_m[:, sk.LEFT_WRIST], axis=0).max() > 0.2
    across_m = (grafted_m[:, sk.LEFT_SHOULDER] - grafted_m[:, sk.RIGHT_SHOULDER]).mean(axis=0)
    assert -across_m[0] > 2 * abs(across_m[1])
    for each_m in (own_m, grafted_m):
        spine_m = np.linalg.norm(each_m[:, sk.SPINE] - each_m[:, sk.PELVIS], axis=1)
        assert np.ptp(spine_m) < 0.01
