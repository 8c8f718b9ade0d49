import numpy as np
import pytest
from hypothesis import given, strategies
from support import RADAR, radar_with

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import DEFAULT_RADAR_FILE, Radar
from twmhar_ros.radar.frames import as_complex

TEXT = DEFAULT_RADAR_FILE.read_text()


def test_the_default_radar_resolves_15_cm_and_survives_a_round_trip():
    assert RADAR.sweep.start_frequency_hz == 1e9
    assert RADAR.sweep.range_resolution_m == pytest.approx(0.15, rel=1e-3)
    assert Radar.from_yaml(RADAR.to_yaml(), "copy") == RADAR


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    assert Radar.from_yaml(TEXT.replace("\n", "\r\n").encode(encoding), "windows") == RADAR


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("thickness_m: 0.24", "thickness_m: 240", r"wall.thickness_m.*3.*240"),
        ("bandwidth_hz: 1e9", "bandwidth_hz: 1", r"bandwidth_hz of 1 resolves .*1.5e\+08 m"),
        ("frame_rate_hz", "framerate", "framerate: unknown key"),
        ("samples: 256", "samples: 64", r"area.x_m: reaches 15.8 m, but 64 .* only 9.59 m"),
        ("duration_s: 0.05", "duration_s: 50", "sweep.duration_s"),
        ("[-3, 3]", "[3, -3]", r"area.y_m: expected \[low, high\]"),
        ("permittivity: 4.5", "permittivity: .nan", "wall.permittivity"),
        ("frame_rate_hz: 20", "frame_rate_hz: 20\nframe_rate_hz: 10", "duplicate key"),
        ("frame_rate_hz: 20", "frame_rate_hz: !!python/name:os.system", "not valid YAML"),
        ("frame_rate_hz: 20", "frame_rate_hz: 20\ncorrections: {gain_db: [[1]]}", "4 rows"),
    ],
)
def test_an_impossible_value_is_refused_by_name(old, new, complaint):
    with pytest.raises(InputError, match=complaint):
        Radar.from_yaml(TEXT.replace(old, new), "radar.yaml")


def test_aliases_cannot_blow_up_a_small_file():
    lines = ["a0: &a0 [1, 1]", *(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]" for n in range(1, 60))]
    with pytest.raises(InputError, match="limit"):
        Radar.from_yaml("\n".join(lines), "radar.yaml")


@given(
    strategies.integers(0, len(TEXT) - 1), strategies.text(max_size=4), strategies.integers(0, 9)
)
def test_a_damaged_file_is_read_or_refused_and_never_crashes(place, insertion, cut):
    try:
        radar = Radar.from_yaml(TEXT[:place] + insertion + TEXT[place + cut :], "radar.yaml")
    except InputError as error:
        assert "radar.yaml" in str(error)
    else:
        assert radar.sweep.max_range_m >= radar.area.x_m[1] - 1


def test_integer_pairs_are_i_then_q():
    pairs = np.broadcast_to(np.array([3, -4], ">i2"), (*RADAR.frame_shape, 2))
    assert (as_complex(pairs, RADAR) == 3 - 4j).all()


def test_frames_of_another_shape_are_refused_with_the_arithmetic():
    with pytest.raises(InputError, match=r"\[16, 4, 256\].*4 antennas.tx x 16 antennas.rx x 256"):
        as_complex(np.zeros((16, 4, 256), complex), RADAR)
    with pytest.raises(InputError, match="sample_type"):
        as_complex(np.zeros(RADAR.frame_shape), RADAR)
    assert as_complex(
        np.ones(RADAR.frame_shape), radar_with(sweep={"sample_type": "real"})
    ).real.all()
