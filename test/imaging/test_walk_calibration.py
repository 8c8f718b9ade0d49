import functools
import re

import numpy as np
import pytest
from support import echo, noise, person, radar_with, refusal, scene, shared, twmhar

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.calibration.gates import Profiles
from twmhar_ros.imaging.calibration.stated_wall import wall_report
from twmhar_ros.imaging.calibration.walk import calibrate_from_walk
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame, as_complex
from twmhar_ros.radar.propagation import far_face_path_m
from twmhar_ros.radar.recording import Recording

RADAR = radar_with(sweep={"samples": 128})
PERFECT = {"phase_error_deg": 0, "gain_error_db": 0}
START_M = (4, 1.5)


def scrambling(radar, seed=0):
    """Random phases on all 20 antennas, gains of 1.5 dB, and delays of up to 30 cm either way."""
    rng = np.random.default_rng(seed)
    gains = 10 ** (rng.normal(0, 1.5, 20) / 20) * np.exp(2j * np.pi * rng.random(20))
    antennas = gains[:, None] * echo(radar, rng.uniform(-0.3, 0.3, 20))
    return (antennas[:4, None] * antennas[4:]).astype(np.complex64)


def what_is_left(true, calibrated):
    """How well a point straight ahead adds up, from 0 to 1, and how far off its range is."""
    left = true / calibrated.hardware_response() * np.hanning(calibrated.sweep.samples)
    offsets_m = np.arange(-1, 1, 0.01)
    sums = np.abs(echo(calibrated, -2 * offsets_m) @ left.sum(axis=(0, 1))) / np.abs(left).sum()
    return sums.max(), offsets_m[sums.argmax()]


@functools.cache
def walk():
    walker = person("walking", *START_M, heading_deg=0)
    simulator = scene(walker, duration_s=12, hardware=PERFECT, wall={"loss_db": 13, "mismatch": 0})
    return np.array([frame.samples for frame in simulator])


def calibrated(frames, radar=RADAR, **options):
    return calibrate_from_walk([[Frame(*pair) for pair in enumerate(frames)]], radar, **options)


def test_a_walk_from_another_simulator_brings_a_scrambled_array_into_focus(tmp_path, capsys):
    recording = Recording(shared("recordings/lab-walk"))
    true = scrambling(recording.radar) * echo(recording.radar, np.array(1.2))
    frames = [as_complex(frame.samples, recording.radar) * true for frame in recording]
    np.save(tmp_path / "frames.npy", np.array(frames, np.complex64))
    (tmp_path / "radar.yaml").write_text(recording.radar.to_yaml())
    output = tmp_path / "calibrated.yaml"
    twmhar("calibrate", tmp_path, "--output", output)
    focus, offset_m = what_is_left(true, Radar.load(output))
    # That simulator's antennas have errors of their own, of a few degrees.
    assert (focus > 0.98, abs(offset_m) < 0.05) == (True, True)
    report = capsys.readouterr().out
    assert all(text in report for text in ("focus     +", "cannot fix a tilt", "common offset"))
    assert "choose another output" in refusal(capsys, "calibrate", tmp_path, "--output", output)


def test_errors_of_each_channel_are_found_too_and_calibrating_again_keeps_them():
    true = scrambling(RADAR, 1) * np.exp(7j * np.random.default_rng(0).random((4, 16, 1)))
    radar = RADAR
    for _ in range(2):
        radar, report = calibrated(walk() * true, radar)
        focus, offset_m = what_is_left(true, radar)
        assert (focus, offset_m) == (pytest.approx(1, abs=0.01), pytest.approx(0, abs=0.05))
    assert abs(float(report["focus"].split()[0])) < 0.1


def test_with_no_coupling_to_level_by_it_asks_for_one_known_place_and_uses_it():
    true = scrambling(RADAR, 2)
    junk = noise(np.random.default_rng(0), (4, 16, 1), np.abs(walk()).max()) * echo(
        RADAR, np.array(0.4)
    )
    frames = (walk() - walk().mean(axis=0) + junk) * true
    with pytest.raises(InputError, match="--start X Y"):
        calibrated(frames)
    radar, report = calibrated(frames, start_m=(START_M[0] + 0.6, START_M[1]))
    left = true / radar.hardware_response()
    step_rad = np.angle(np.vdot(left[:, :-1], left[:, 1:]))
    assert abs(step_rad / np.pi) < 0.06  # as a sine, since receivers are half a wavelength apart
    assert "left and right from --start" in report["level"]


def without_receiver(frames):
    frames = frames.copy()
    frames[:, :, 5] = noise(
        np.random.default_rng(0), frames[:, :, 5].shape, np.abs(frames[0] - frames[1]).mean()
    )
    return frames


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda frames: frames[:60], "does not suffice: it has [23] s"),
        (lambda frames: frames[0] + noise(np.random.default_rng(0), frames.shape), "nobody moves"),
        (
            lambda frames: (
                frames
                * np.exp(
                    7j
                    * np.random.default_rng(0).random((4, 16, 1))
                    * np.arange(240)[:, None, None, None]
                    / 20
                )
            ),
            "does not suffice",
        ),
        (without_receiver, "rx 5 does not hear"),
    ],
)
def test_a_walk_that_does_not_suffice_is_refused_with_the_cause(spoil, cause):
    with pytest.raises(InputError, match=cause):
        calibrated(spoil(walk()))


def test_a_far_faces_ray_is_the_quickest_by_fermats_principle():
    entries_m = np.linspace(0, 0.4, 4001)
    quickest_m = 2 * (np.hypot(0.1, entries_m) + 2 * np.hypot(0.3, 0.4 - entries_m)).min()
    assert far_face_path_m(np.array(0.8), 0.1, 0.3, 4) == pytest.approx(quickest_m, abs=1e-5)


@pytest.mark.parametrize(
    ("wall", "expected"),
    [
        ((0.1, 0.24, 4.5), "at 0.10 m, 0.24 m thick, of permittivity 4.5; that agrees"),
        (
            (0.4, 0.5, 6.4),
            r"at 0.40 m, 0.(49|50|51) m thick, of permittivity 6.[2-6]; that disagrees",
        ),
        ((0.1, 0.03, 3), "too near for this band"),
    ],
)
def test_the_wall_is_measured_from_its_two_faces(wall, expected):
    apart_m = np.linalg.norm(np.array(RADAR.antennas.tx)[:, None] - RADAR.antennas.rx, axis=-1)
    paths_m = apart_m, np.hypot(apart_m, 2 * wall[0]), far_face_path_m(apart_m, *wall)
    frame = sum(
        gain * echo(RADAR, path_m) / (path_m[..., None] + 0.2)
        for gain, path_m in zip((0.2, -0.4, 0.1), paths_m, strict=True)
    )
    assert re.search(expected, wall_report(Profiles(RADAR)(frame), RADAR))
