"""A user's first day with their own radar and their own files."""

import logging
import shutil
import sqlite3

import h5py
import numpy as np
import pytest
import scipy.io
from PIL import Image
from stand_in_card import two_lane_bytes
from support import (
    ROOT,
    analysed,
    noise,
    peak_m,
    person,
    radar_with,
    refusal,
    results_of,
    scene,
    twmhar,
)

from twmhar_ros.imaging.imager import Imager
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar
from twmhar_ros.radar.recording import Recording
from twmhar_ros.radar.sources import SourceSettings
from twmhar_ros.sources import open_source

SMALL = radar_with(
    antennas={"tx": [[0, 0, 1], [0, 0, 1.2]], "rx": [[0, n / 10, 1] for n in range(3)]},
    sweep={"samples": 128},
)
FRAMES = noise(np.random.default_rng(0), (5, *SMALL.frame_shape))


def imported(tmp_path, file, *options, radar=SMALL):
    (tmp_path / "radar.yaml").write_text(radar.to_yaml())
    twmhar(
        "import",
        tmp_path / file,
        "--radar",
        tmp_path / "radar.yaml",
        "--output",
        tmp_path / "out",
        *options,
    )
    return np.load(tmp_path / "out/frames.npy")


def simulated(tmp_path, name, simulator, *options):
    (tmp_path / "scenario.yaml").write_text(simulator.scenario.to_yaml())
    twmhar("simulate", tmp_path / "scenario.yaml", "--output", tmp_path / name, *options)
    return tmp_path / name


def test_a_radar_with_no_weights_says_so_and_still_finds_a_breathing_person(caplog, monkeypatch):
    # Importing ROS's launch stops loggers from propagating.
    monkeypatch.setattr(logging.getLogger("twmhar_ros.pipeline"), "propagate", True)
    radar = radar_with(antennas={"tx": [[0, 0, 1]]}, sweep={"samples": 96}, area={"x_m": (0.5, 9)})
    casualty = person("sitting", 4, 1, still=True, breathing_rate_bpm=21, breathing_depth_m=0.008)
    (found,) = results_of(scene(casualty, radar=radar, duration_s=20, background_frames=0))[
        -1
    ].occupants
    assert "the weights do not fit this radar (antennas.tx" in caplog.text
    assert np.linalg.norm(found.position_m[:2] - (4, 1)) < 0.5
    assert (found.activity, found.keypoints_m, found.breathing_rate_bpm) == (
        "unknown",
        None,
        pytest.approx(21, abs=0.5),
    )


def test_import_from_numpy_in_the_stated_order(tmp_path, capsys):
    np.save(tmp_path / "raw.npy", FRAMES.transpose(3, 2, 0, 1))
    with pytest.raises(SystemExit):
        imported(tmp_path, "raw.npy", "--axes", "samples,tx,frames,rx")
    assert "do not fit 2 antennas.tx x 3 antennas.rx" in capsys.readouterr().err
    assert np.array_equal(imported(tmp_path, "raw.npy", "--axes", "samples,rx,frames,tx"), FRAMES)


def test_import_from_matlab_5(tmp_path):
    scipy.io.savemat(tmp_path / "raw.mat", {"cube": FRAMES.reshape(5, 6, 128).T, "note": "x"})
    assert np.array_equal(
        imported(tmp_path, "raw.mat", "--axes", "samples,channels,frames", "--key", "cube"), FRAMES
    )


def test_import_from_matlab_7_3_with_the_axes_as_matlab_shows_them(tmp_path):
    with h5py.File(tmp_path / "raw.mat", "w", userblock_size=512) as file:
        file["cube"] = FRAMES.view([("real", "f4"), ("imag", "f4")])
    assert np.array_equal(imported(tmp_path, "raw.mat", "--axes", "samples,rx,tx,frames"), FRAMES)


def test_import_from_hdf5_with_separate_i_and_q(tmp_path):
    with h5py.File(tmp_path / "raw.h5", "w") as file:
        file["radar/adc"] = np.stack([FRAMES.real, FRAMES.imag])
    assert np.array_equal(
        imported(tmp_path, "raw.h5", "--axes", "iq,frames,tx,rx,samples")[..., 1], FRAMES.imag
    )


def test_import_from_a_dca1000_file(tmp_path):
    (tmp_path / "adc.bin").write_bytes(two_lane_bytes(FRAMES))
    pairs = imported(tmp_path, "adc.bin", "--order", "iiqq")
    np.testing.assert_allclose(pairs @ [1, 1j], FRAMES * 20000 / np.abs(FRAMES).max(), atol=1)


@pytest.mark.parametrize("mixed_down", [False, True])
def test_an_impulse_radars_echo_keeps_its_range_and_direction_of_travel(tmp_path, mixed_down):
    radar = radar_with(
        antennas={"tx": [[0, 0, 1]], "rx": [[0, 0, 1]]}, wall=None, area={"x_m": (0.5, 6)}
    )
    range_m, target_m = 0.3 + 0.02 * np.arange(300), 3 + 0.005 * np.arange(-19, 1)[:, None]
    carrier = np.exp(
        4j * np.pi * 1.5e9 * (range_m * (not mixed_down) - target_m) / SPEED_OF_LIGHT_M_S
    )
    profiles = np.exp(-(((range_m - target_m) / 0.1) ** 2)) * (
        carrier if mixed_down else carrier.real
    )
    np.save(
        tmp_path / "uwb.npy", profiles + np.random.default_rng(0).normal(0, 1e-3, profiles.shape)
    )
    options = (
        "--axes",
        "frames,bins",
        "--bin-m",
        0.02,
        "--first-bin-m",
        0.3,
        *("--carrier-hz", 1.5e9) * mixed_down,
    )
    imager = Imager(radar)
    heatmaps = [
        imager.push(frame) for frame in imported(tmp_path, "uwb.npy", *options, radar=radar)
    ][-1]
    assert peak_m(imager.grid, heatmaps.top_view("dynamic"))[0] == pytest.approx(3, abs=0.12)
    assert heatmaps.top_view("doppler").flat[heatmaps.top_view("dynamic").argmax()] > 0


def test_calibration_brings_a_scrambled_array_into_focus_elsewhere_in_the_room(tmp_path, capsys):
    true_radar = radar_with(corrections={"cable_delay_s": 12e-9})
    hardware = {"phase_error_deg": 90, "gain_error_db": 3}
    known, unknown = (
        scene(
            radar=true_radar,
            duration_s=0.5,
            hardware=hardware,
            room={"bounce": 0},
            wall={"mismatch": 0},
            reflectors=[{"position_m": place_m}],
        )
        for place_m in ((3, 0, 1), (7, -1.5, 1))
    )
    recording = simulated(tmp_path, "reflector", known)
    (recording / "radar.yaml").write_text(Radar.default().to_yaml())
    twmhar("calibrate", recording, "--reflector", 3, 0, 1, "--output", tmp_path / "calibrated.yaml")
    imager = Imager(Radar.load(tmp_path / "calibrated.yaml"))
    assert imager.radar.corrections.cable_delay_s == pytest.approx(12e-9, abs=2e-10)
    imager.set_background(unknown.background())
    static_db = [imager.push(frame.samples) for frame in unknown][-1].top_view("static")
    assert np.linalg.norm(peak_m(imager.grid, static_db) - (7, -1.5)) < 0.15
    assert static_db[:, 20:].max() < static_db.max() - 14
    np.save(recording / "frames.npy", np.load(recording / "background.npy")[:10])
    assert "stands only" in refusal(
        capsys, "calibrate", recording, "--reflector", 3, 0, 1, "--output", tmp_path / "bad.yaml"
    )


def test_labelled_walkers_give_the_channel_errors_and_the_walls_delay(tmp_path, capsys):
    phase_deg = np.random.default_rng(0).uniform(-180, 180, (4, 16))
    stated = radar_with(sweep={"samples": 128})
    simulator = scene(
        person("walking", 4, 1),
        person("walking", 7, -1),
        duration_s=8,
        radar=radar_with(sweep={"samples": 128}, corrections={"phase_deg": phase_deg.tolist()}),
        wall={"thickness_m": 0.5, "permittivity": 6.25, "loss_db": 13},
        hardware={"phase_error_deg": 0, "gain_error_db": 0},
    )
    recording = simulated(tmp_path, "walk", simulator)
    (recording / "radar.yaml").write_text(stated.to_yaml())
    twmhar("calibrate", recording, "--output", tmp_path / "calibrated.yaml")
    found = Radar.load(tmp_path / "calibrated.yaml")
    assert found.wall.thickness_m * (found.wall.permittivity**0.5 - 1) == pytest.approx(
        0.5 * 1.5, abs=0.12
    )
    agreement = np.exp(1j * np.radians(found.corrections.phase_deg - phase_deg)).mean()
    assert abs(agreement) > 0.95
    other = simulated(
        tmp_path, "other", scene(person("walking", 4, 1), duration_s=1, radar=Radar.default())
    )
    (tmp_path / "both.yaml").write_text("recordings: [{recording: walk}, {recording: other}]")
    calibrate = "calibrate", "--output", tmp_path / "no"
    assert "is not that of" in refusal(capsys, *calibrate, tmp_path / "both.yaml")
    assert "goes with --reflector" in refusal(capsys, *calibrate, recording, "--empty", other)
    frames = np.load(recording / "frames.npy")
    np.save(recording / "frames.npy", noise(np.random.default_rng(0), frames.shape))
    assert "do not follow" in refusal(capsys, "calibrate", recording, "--output", tmp_path / "no")


def test_inspect_passes_a_good_recording_and_names_each_fault_of_a_bad_one(tmp_path, capsys):
    recording = simulated(tmp_path, "room", scene(radar=Radar.default(), duration_s=0.5))
    twmhar("inspect", recording)
    assert "none: no loss" in capsys.readouterr().out
    frames = np.load(recording / "frames.npy").conj()
    frames[:, 1, 2] = 0
    frames[3] = frames[3].real.clip(0, frames.real.max() / 2)
    np.save(recording / "frames.npy", frames)
    twmhar("inspect", recording, "--output", tmp_path / "look.png")
    report = capsys.readouterr().out
    assert all(
        text in report
        for text in ("10 frames of 4 x 16 x 256", "1 frames are saturated", "[[1, 2]]", "mirrored:")
    )
    assert np.array(Image.open(tmp_path / "look.png")).std() > 10


def test_a_plug_in_is_found_by_its_entry_point(tmp_path, monkeypatch):
    package = tmp_path / "folder_source-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: folder_source\nVersion: 1\n")
    (package / "entry_points.txt").write_text(
        "[twmhar_ros.sources]\nfolder = folder_source:FolderSource\n"
    )
    np.save(tmp_path / "0.npy", FRAMES[0])
    for folder in (tmp_path, ROOT / "examples"):
        monkeypatch.syspath_prepend(folder)
    arrivals = iter(open_source("folder", SourceSettings(SMALL, {"folder": str(tmp_path)})))
    assert np.array_equal(next(arrivals).samples, FRAMES[0])
    assert next(arrivals) is None


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
def test_a_bag_gives_a_folders_result_even_with_no_metadata_and_never_reads_as_empty(
    tmp_path, capsys, storage
):
    simulator = scene(person("walking", 5, 0), duration_s=2.5)
    folder, bag = (
        simulated(tmp_path, "folder", simulator),
        simulated(tmp_path, "bag", simulator, "--format", storage),
    )
    expected = analysed(folder, tmp_path)
    assert (len(expected), len(expected[-1]["occupants"])) == (len(Recording(folder)), 1)
    assert analysed(bag, tmp_path) == expected
    (bag / "metadata.yaml").unlink()
    assert analysed(bag, tmp_path) == expected
    (file,) = bag.glob("bag.*")
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert "recover" in refusal(capsys, "analyze", bag, "--output", tmp_path / "new")


def test_a_bag_with_no_frames_or_two_radars_is_refused_with_the_way_out(tmp_path, capsys):
    bag = simulated(tmp_path, "bag", scene(duration_s=0.2), "--format", "sqlite3")
    shutil.copy(bag / "bag.db3", bag / "other.db3")
    with sqlite3.connect(bag / "other.db3") as database:
        database.execute("UPDATE topics SET name = '/rear' || name")
    assert "--namespace" in refusal(capsys, "analyze", bag, "--output", tmp_path)
    assert len(analysed(bag, tmp_path, "--namespace", "rear")) == 4
    assert "holds no frames" in refusal(
        capsys, "analyze", bag, "--output", tmp_path / "new", "--namespace", "left"
    )
