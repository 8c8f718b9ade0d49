"""Captures are written here from TI's layouts, value by value, and not with our own decoder."""

import json
import shutil
import struct

import numpy as np
import pytest
from stand_in_card import packets_of
from support import noise, refusal, shared, twmhar

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S
from twmhar_ros.radar.formats.capture import Hints
from twmhar_ros.radar.formats.choice import read_capture
from twmhar_ros.radar.frames import as_complex
from twmhar_ros.radar.recording import open_recording

CFG = """% Platform:xWR68xx
sensorStop
dfeDataOutputMode 1
channelCfg 15 5 0
adcCfg 2 1
adcbufCfg -1 0 1 1 1
profileCfg 0 60 7 6 40 0 0 60 1 64 2560 0 0 158
chirpCfg 0 0 0 0 0 0 0 1
chirpCfg 1 1 0 0 0 0 0 4
frameCfg 0 1 2 0 50 1 0
lvdsStreamCfg -1 0 1 0
sensorStart
"""
LOG = """01-Jan-2026 10:00:00: API:select_chip_version,IWR6843,0,
01-Jan-2026 10:00:01: API:ChannelConfig,5,15,0,
01-Jan-2026 10:00:01: API:DataFmtConfig,15,2,1,0,1,0,
01-Jan-2026 10:00:01: API:LaneConfig,3,0,
01-Jan-2026 10:00:02: API:ProfileConfig,0,1509949440,700,600,4000,0,0,800,0,256,5000,0,0,30,0,
01-Jan-2026 10:00:03: API:ProfileConfig,0,1491308089,700,600,4000,0,0,1657,0,64,2560,0,0,30,0,
01-Jan-2026 10:00:03: API:ChirpConfig,0,0,0,0,0,0,0,1,0,
01-Jan-2026 10:00:03: API:ChirpConfig,1,1,0,0,0,0,0,4,0,
01-Jan-2026 10:00:04: API:FrameConfig,0,1,6,2,10000000,0,128,0,
"""
LUA = """SAMPLES = 64 -- for each chirp
ar1.ChanNAdcConfig(1, 0, 1, 1, 1, 1, 1, 2, 1, 0)
ar1.LVDSLaneConfig(0, 1, 1, 0, 0, 1, 0, 0)
ar1.ProfileConfig(0, 60, 7, 6, 40, 0, 0, 0, 0, 0, 0, 60, 0, SAMPLES, 2560, 0, 0, 30)
ar1.ChirpConfig(0, 0, 0, 0, 0, 0, 0, 1, 0, 0)
ar1.ChirpConfig(1, 1, 0, 0, 0, 0, 0, 0, 0, 1)
ar1.FrameConfig(0, 1, 6, 2, 50, 0, 0, 1)
"""
PROFILE = {"profileId": 0, "startFreqConst_GHz": 60.0, "adcStartTimeConst_usec": 6.0}
PROFILE |= {"freqSlopeConst_MHz_usec": 60.0, "numAdcSamples": 64, "digOutSampleRate": 2560.0}
RADIO = {
    "rlChanCfg_t": {"rxChannelEn": "0xF"},
    "rlAdcOutCfg_t": {"fmt": {"b2AdcBits": 2, "b2AdcOutFmt": 1}},
    "rlProfiles": [{"rlProfileCfg_t": PROFILE}],
    "rlChirps": [
        {"rlChirpCfg_t": {"chirpStartIdx": n, "chirpEndIdx": n, "profileId": 0, "txEnable": mask}}
        for n, mask in enumerate(["0x1", "0x4"])
    ],
    "rlFrameCfg_t": {"chirpStartIdx": 0, "chirpEndIdx": 1, "numLoops": 2, "numFrames": 6}
    | {"framePeriodicity_msec": 50.0},
}
FORMAT = {"rlDevDataFmtCfg_t": {"iqSwapSel": 0}, "rlDevLaneEnable_t": {"laneEn": "0x3"}}
JSON = json.dumps({"mmWaveDevices": [{"rfConfig": RADIO, "rawDataCaptureConfig": FORMAT}]})


def heard(range_m, sine):
    """By the ISK's eight virtual antennas, 2.5 mm apart, each to the left of the last."""
    frequencies_hz = 60.36e9 + np.arange(64) * 1.5e9 / 64
    paths_m = 2 * range_m - sine * 0.0025 * np.arange(8).reshape(2, 4, 1)
    return np.exp(2j * np.pi * frequencies_hz * paths_m / SPEED_OF_LIGHT_M_S)


ROOM = 2000 * heard(0.25, 0) + 1000 * heard(2, 0.5)
CHIRPS = (ROOM + noise(np.random.default_rng(0), (6, 2, 2, 4, 64), 10)).round()


def written(order, chirps=CHIRPS):
    i, q = chirps.real, chirps.imag
    if order in ("qqii", "qi", "four_lanes_swapped", "four_lanes_qi"):
        i, q = q, i
    if order.startswith("four_lanes"):
        i, q = i.swapaxes(-1, -2), q.swapaxes(-1, -2)
    run = {"iiqq": 2, "qqii": 2, "four_lanes": 4, "four_lanes_swapped": 4}.get(order, 1)
    return np.hstack([i.reshape(-1, run), q.reshape(-1, run)]).astype("<i2").tobytes()


def take(folder, payload, **neighbours):
    for suffix, text in (neighbours or {"cfg": CFG}).items():
        (folder / ("take_LogFile.txt" if suffix == "log" else f"radar.{suffix}")).write_text(text)
    (folder / "take_Raw_0.bin").write_bytes(payload)
    return folder / "take_Raw_0.bin"


def assert_whole(capture):
    frames = np.array([as_complex(frame, capture.radar) for frame in capture])
    np.testing.assert_allclose(frames, CHIRPS.mean(axis=1), atol=5)


@pytest.mark.parametrize(
    ("order", "neighbours"),
    [
        ("qi", {"cfg": CFG}),
        ("iiqq", {"log": LOG}),
        ("iiqq", {"lua": LUA}),
        ("iiqq", {"json": JSON}),
    ],
)
def test_each_kind_of_settings_puts_an_echo_at_its_range_and_on_its_side(
    tmp_path, order, neighbours
):
    capture = read_capture(take(tmp_path, written(order), **neighbours))
    assert_whole(capture)
    assert not [note for note in capture.notes if "order" in note]
    radar = capture.radar
    assert (radar.frame_rate_hz, radar.sweep.bandwidth_hz) == (20, pytest.approx(1.5e9, rel=1e-3))
    assert radar.sweep.start_frequency_hz == pytest.approx(60.36e9, rel=1e-5)
    left_m = np.array(radar.antennas.tx)[:, None, 1] + np.array(radar.antennas.rx)[:, 1]
    np.testing.assert_allclose(left_m.ravel(), 0.0025 * np.arange(8))


@pytest.mark.parametrize(
    "order", ["iiqq", "qqii", "iq", "four_lanes", "four_lanes_swapped", "four_lanes_iq"]
)
def test_the_samples_show_their_order_where_the_settings_suggest_another(tmp_path, order):
    capture = read_capture(take(tmp_path, written(order)))
    assert_whole(capture)
    assert any(f"show the order {order}," in note for note in capture.notes)


def test_with_no_telling_echo_the_recorders_settings_give_the_order_or_it_is_asked_for(tmp_path):
    hiss = noise(np.random.default_rng(0), (6, 1, 2, 4, 64), 100).round()
    path = take(tmp_path, written("qqii", hiss), cfg=CFG.replace("0 1 2 0 50", "0 1 1 0 50"))
    with pytest.raises(InputError, match="state --order"):
        read_capture(path)
    card = {"lvdsMode": 2, "dataFormatConfig": {"reorderEnable": 0}}
    (tmp_path / "cf.json").write_text(json.dumps({"DCA1000Config": card}))
    assert np.array_equal(np.array(list(read_capture(path))) @ [1, 1j], hiss[:, 0])


def with_long_headers(stream):
    packets = [
        each[:4] + struct.pack("<I", len(each) - 10) + each[4:] for each in packets_of(stream)
    ]
    packets[3:5] = packets[4], packets[3]
    return b"".join(packets)


def with_chirp_headers(stream):
    header = bytes.fromhex("dc0ada0cdc0ada0c") + bytes(44) + b"\x0f" * 12
    return b"".join(header + stream[at : at + 1024] for at in range(0, len(stream), 1024))


@pytest.mark.parametrize(
    "wrap",
    [
        with_long_headers,
        with_chirp_headers,
        lambda stream: b"".join(packets_of(stream)),
        lambda stream: bytes(1024) + stream,
        lambda stream: bytes(8192 + 1456) + stream,
        lambda stream: bytes(64) + stream + stream[:1000],
        lambda stream: np.random.default_rng(0).bytes(64) + stream,
        lambda stream: stream + stream[:1000],
    ],
)
def test_headers_padding_and_a_last_part_of_a_frame_are_not_taken_for_samples(tmp_path, wrap):
    assert_whole(read_capture(take(tmp_path, wrap(written("qi")))))


@pytest.mark.parametrize("lost", [0, 9])
@pytest.mark.parametrize("filled", [False, True])
def test_a_lost_packet_spoils_its_own_frame_only_and_inspect_says_so(
    tmp_path, capsys, lost, filled
):
    packets = packets_of(written("qi"))
    packets[lost] = bytes(len(packets[lost]) * filled)
    path = take(tmp_path, b"".join(packet[10 * filled :] for packet in packets))
    twmhar("inspect", path)
    assert "1 of 6 frames are unusable: the frame has a hole" in capsys.readouterr().out
    np.testing.assert_allclose(list(read_capture(path))[-1], CHIRPS[-1].mean(axis=0), atol=5)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (" 64 2560", " 48 2560", "repeat every 512"),
        ("channelCfg 15", "channelCfg 7", "repeat every 512"),
        ("0 1 2 0 50", "0 1 1 6 50", "holds 12 frames"),
        ("0 1 2 0 50", "0 1 200 0 50", "one frame takes"),
        ("0 1 2 0 50", "0 2 2 0 50", "every chirp"),
        ("Mode 1", "Mode 3", "subframes"),
        ("profileCfg 0 60", "profileCfg 0 nan", "NaN"),
        ("chirpCfg 1 1 0 0", "chirpCfg 1 1 0 5", "one profile"),
    ],
)
def test_settings_that_do_not_fit_are_refused_with_the_cause(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        read_capture(take(tmp_path, written("qi"), cfg=CFG.replace(old, new)))


def test_a_missing_part_or_a_choice_of_settings_is_named(tmp_path):
    path = take(tmp_path, written("qi"), cfg=CFG, lua=LUA)
    with pytest.raises(InputError, match=r"--settings: radar\.cfg, radar\.lua"):
        read_capture(path)
    (tmp_path / "take_Raw_2.bin").write_bytes(b"")
    with pytest.raises(InputError, match=r"take_Raw_1\.bin is missing"):
        read_capture(path, hints=Hints(settings=tmp_path / "radar.cfg"))


def test_the_board_comes_from_the_settings_or_the_user_and_is_otherwise_declared(tmp_path):
    assert "--board" in read_capture(take(tmp_path, written("qi"))).notes[0]
    path = take(tmp_path, written("qi"), cfg=CFG.replace("68xx", "68xx_AOP"))
    assert not read_capture(path).notes
    assert read_capture(path).radar.corrections.phase_deg == ((0, 180, 0, 180),) * 2
    with pytest.raises(InputError, match="starts at 60 GHz"):
        read_capture(path, hints=Hints(board="xwr1843boost"))


def test_the_real_capture_equals_its_recording_and_every_wrong_order_is_refused(tmp_path, capsys):
    path = shutil.copy(shared("radar-files/ti-iwr6843.bin"), tmp_path)
    folder = shared("recordings/real-breathing-60ghz/fmcw")
    options = "--radar", folder / "radar.yaml", "--loops", 2, "--output", tmp_path / "out"
    for order in ("iq", "qi", "qqii", "four_lanes"):
        assert "in the order iiqq" in refusal(capsys, "import", path, *options, "--order", order)
    assert "state --loops 2" in refusal(capsys, "import", path, *options[:2], *options[4:])
    twmhar("import", path, *options)
    error = np.load(tmp_path / "out/frames.npy") - np.load(folder / "frames.npy") @ [1, 1j]
    assert np.abs(error).mean() < 0.01 * np.abs(np.load(tmp_path / "out/frames.npy")).mean()


@pytest.mark.parametrize("name", ["take_Raw_0.bin", "take_Raw_1.bin", "packet-headers.bin"])
def test_the_split_and_the_wrapped_cases_equal_the_whole_one(tmp_path, name):
    files = shared("cases/files")
    options = "--order", "iq", "--radar", files / "tiny.yaml", "--output", tmp_path / "out"
    twmhar("import", files / name, *options)
    frames = np.array([frame.samples for frame in open_recording(tmp_path / "out")])
    assert frames.tobytes() == (files / "whole.bin").read_bytes()
