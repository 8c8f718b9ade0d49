"""Real files, held against what their authors and the matching recordings say."""

import json
import shutil
import struct

import h5py
import numpy as np
import pytest
import scipy.io
from support import refusal, shared, twmhar

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S
from twmhar_ros.radar.formats.capture import Hints
from twmhar_ros.radar.frames import as_complex
from twmhar_ros.radar.recording import open_recording

FILES = ["pulson-mrm.csv", "pulson-struct.mat", "acconeer-a121.h5", "infineon"]
FILES += ["xethru_baseband_iq.dat"]


def profiles(recording):
    """The first channel's, `[frames, bins]`, and the bins' ranges."""
    sweep = recording.radar.sweep
    sweeps = np.array([as_complex(frame.samples, recording.radar)[0, 0] for frame in recording])
    ranges_m = np.arange(8 * sweep.samples) * sweep.range_resolution_m / 8
    return np.fft.fft(sweeps * np.hanning(sweep.samples), len(ranges_m)), ranges_m


def movers_m(recording, within_m=np.inf):
    echoes, ranges_m = profiles(recording)
    return ranges_m[np.abs(np.diff(echoes[:, ranges_m < within_m], axis=0)).argmax(axis=1)]


@pytest.mark.parametrize("name", FILES)
def test_a_file_imports_with_no_option_to_what_it_reads_as_in_place(tmp_path, capsys, name):
    path = shared(f"radar-files/{name}")
    twmhar("import", path, "--output", tmp_path / "out")
    imported, in_place = open_recording(tmp_path / "out"), open_recording(path)
    assert imported.radar == in_place.radar
    assert imported.radar.sweep.waveform == ("fmcw" if name == "infineon" else "pulsed")
    for one, other in zip(imported, in_place, strict=True):
        assert (one.sequence, one.time_s) == (other.sequence, other.time_s)
        assert np.array_equal(one.samples, other.samples)
    twmhar("inspect", tmp_path / "out")
    assert "none: no loss" in capsys.readouterr().out
    assert "exists already" in refusal(capsys, "import", path, "--output", tmp_path / "out")


def test_the_pulson_logs_mover_closes_from_3_1_to_1_7_m():
    found_m = movers_m(open_recording(shared("radar-files/pulson-mrm.csv")), within_m=3.5)
    assert np.median(found_m[14:24]) == pytest.approx(3.1, abs=0.2)
    assert np.median(found_m[92:102]) == pytest.approx(1.7, abs=0.2)


def test_the_pulson_structs_walker_is_where_the_surveyed_recording_has_them():
    found_m = movers_m(open_recording(shared("radar-files/pulson-struct.mat")))
    surveyed_m = movers_m(open_recording(shared("recordings/real-walk/101")))
    assert np.median(np.abs(found_m - surveyed_m)[100:700]) < 0.04


def test_the_acconeer_files_chest_is_at_0_66_m_and_breathes_18_5_a_minute():
    echoes, ranges_m = profiles(open_recording(shared("radar-files/acconeer-a121.h5")))
    chest = echoes[150:].std(axis=0).argmax()
    swing = np.diff(np.unwrap(np.angle(echoes[150:700, chest])))
    rate_bpm = np.abs(np.fft.rfft(swing, 12000))[60:600].argmax() / 10 + 6
    assert (ranges_m[chest], rate_bpm) == (
        pytest.approx(0.66, abs=0.04),
        pytest.approx(18.5, abs=1),
    )


def test_the_infineon_recordings_mover_is_kept_while_walking(tmp_path):
    shutil.copytree(shared("radar-files/infineon"), tmp_path / "RadarIfxAvian_00")
    for path in (tmp_path, tmp_path / "RadarIfxAvian_00/radar.npy"):
        found_m = movers_m(open_recording(path), within_m=3.2)
        assert np.mean((found_m > 0.4) & (found_m < 2.3)) > 0.9
        assert (
            np.median(found_m[185:195]) > np.median(found_m[200:210]) > np.median(found_m[215:222])
        )
    stamps = "".join(f"{1.7e9 + number / 10}\n" for number in range(233) if number != 2)
    (tmp_path / "RadarIfxAvian_00/radar_timestamp.csv").write_text(stamps)
    assert [frame.sequence for frame in open_recording(tmp_path)][:4] == [0, 1, 3, 4]
    config = tmp_path / "RadarIfxAvian_00/config.json"
    config.write_text(config.read_text().replace(": 64", ": 32"))
    with pytest.raises(InputError, match=r"\[1, 64, 128\], but config.json gives \[1, 32, 128\]"):
        open_recording(tmp_path)


@pytest.mark.parametrize("form", ["baseband_iq", "baseband_ap", "datafloat", "datafloat_rf"])
def test_a_xethru_echo_keeps_its_range_its_travel_and_the_gap_of_a_lost_frame(tmp_path, form):
    bin_m = SPEED_OF_LIGHT_M_S / 2 / 23.328e9 * (1 if form.endswith("rf") else 8)
    ranges_m, path = np.arange(0.2, 3, bin_m), tmp_path / f"xethru_{form}_1.dat"
    with open(path, "wb") as file:
        for counter in (7, 8, 10, 11):
            target_m = 2 + counter / 1000
            pulse = np.exp(-(((ranges_m - target_m) / 0.08) ** 2))
            echo = pulse * np.exp(-4j * np.pi * 7.29e9 * target_m / SPEED_OF_LIGHT_M_S)
            values = {
                "baseband_ap": np.append(pulse**2, np.angle(echo)),
                "datafloat_rf": (
                    echo * np.exp(4j * np.pi * 7.29e9 * ranges_m / SPEED_OF_LIGHT_M_S)
                ).real,
            }.get(form, np.append(echo.real, echo.imag))
            header = struct.pack("<II4f", counter, len(ranges_m), bin_m, 2.916e9, 7.29e9, 0.2)
            file.write(struct.pack("<III", 0, counter, len(values)) if "float" in form else header)
            file.write(values.astype("<f4").tobytes())
    hints = Hints()
    if "float" in form:
        with pytest.raises(InputError, match=r"--frame-rate-hz (or|and) --first-bin-m"):
            open_recording(path)
        hints = Hints(frame_rate_hz=20, first_bin_m=0.2, carrier_hz=7.29e9)
    recording = open_recording(path, hints=hints)
    echoes, ranges_m = profiles(recording)
    peak = np.abs(echoes[0]).argmax()
    travel_m = np.angle(echoes[1, peak] / echoes[0, peak]) / (4 * np.pi) * 0.0411
    assert (ranges_m[peak], travel_m) == (pytest.approx(2, abs=0.02), pytest.approx(1e-3, rel=0.05))
    assert [frame.sequence for frame in recording] == [0, 1, 3, 4]


def test_a_pulson_log_keeps_its_raw_scans_however_it_was_saved(tmp_path):
    original = shared("radar-files/pulson-mrm.csv")
    lines = original.read_text().splitlines()[:13]
    filtered = [line.replace(", 32, 1, 2, 1,", ", 32, 4, 2, 1,") for line in lines[3:]]
    mixed = lines[:3] + [line for pair in zip(lines[3:], filtered, strict=True) for line in pair]
    path = tmp_path / "LOG.CSV"
    path.write_text("".join(line.replace(", ", ";") + ";;\r\n" for line in mixed), "utf-8-sig")
    assert np.array_equal(
        profiles(open_recording(path))[0], profiles(open_recording(original))[0][:10]
    )
    path.write_text("\n".join([*filtered, ""]))
    with pytest.raises(InputError, match="only motion-filtered"):
        open_recording(path)
    path.write_text(
        "\n".join([*lines, *(line.replace(", 101, ", ", 102, ") for line in lines), ""])
    )
    with pytest.raises(InputError, match="--key: radio101-setting1, radio102-setting2"):
        open_recording(path)


def test_acconeer_subsweeps_join_and_a_loopback_is_left_out(tmp_path):
    path = shutil.copy(shared("radar-files/acconeer-a121.h5"), tmp_path)
    with h5py.File(path, "r+") as file:
        config = json.loads(file["session/session_config"][()])
        sensor = config["groups"][0]["1"]
        (whole,) = sensor["subsweeps"]
        sensor["subsweeps"] = [
            whole | {"num_points": 2, "enable_loopback": True},
            whole | {"start_point": 119 + 2 * 24, "num_points": 10},
            whole | {"start_point": 119 + 12 * 24, "num_points": 9},
        ]
        file["session/session_config"][()] = json.dumps(config)
    recording = open_recording(path)
    assert recording.radar.area.x_m == (0.42, 1.49)
    assert np.median(movers_m(recording)) == pytest.approx(0.66, abs=0.05)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("share", [0, 0.0002, 0.47])
def test_a_file_that_was_cut_short_is_refused_or_read_as_far_as_it_goes(tmp_path, name, share):
    source, path = shared(f"radar-files/{name}"), tmp_path / name
    (shutil.copytree if source.is_dir() else shutil.copyfile)(source, path)
    file = path / "radar.npy" if source.is_dir() else path
    file.write_bytes(file.read_bytes()[: int(share * file.stat().st_size)])
    if share > 0.1 and name.endswith((".csv", ".dat")):
        assert len(list(open_recording(path))) == pytest.approx(
            share * len(open_recording(source)), abs=1
        )
    else:
        with pytest.raises(InputError, match=r"cut short|truncated|whole|no scans|is empty"):
            open_recording(path)


@pytest.mark.parametrize("name", ["loops.npy", "struct.mat"])
def test_arrays_with_loops_and_structs_need_no_axes_where_only_one_order_fits(tmp_path, name):
    files = shared("cases/files")
    twmhar("import", files / name, "--radar", files / "tiny.yaml", "--output", tmp_path / "out")
    echoes, ranges_m = profiles(open_recording(tmp_path / "out"))
    assert ranges_m[np.abs(echoes).argmax(axis=1)] == pytest.approx([1.05] * 8, abs=0.03)


def test_a_struct_array_reads_alike_from_both_of_matlabs_formats(tmp_path):
    files = shared("cases/files")
    sweeps = list(scipy.io.loadmat(files / "struct.mat")["log"]["sweep"].ravel())
    with h5py.File(tmp_path / "new.mat", "w", userblock_size=512) as file:
        parts = [file.create_dataset(f"#refs#/{n}", data=each.T) for n, each in enumerate(sweeps)]
        file.create_dataset("log/sweep", data=[[part.ref] for part in parts], dtype=h5py.ref_dtype)
    options = "--radar", files / "tiny.yaml", "--key", "log.sweep", "--axes", "frames,rx,samples"
    twmhar("import", tmp_path / "new.mat", *options, "--output", tmp_path / "out")
    assert np.array_equal(np.load(tmp_path / "out/frames.npy")[:, 0], sweeps)
