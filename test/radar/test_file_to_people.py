"""One command from each real file to its people, as the files' own notes have them."""

import shutil

import numpy as np
import pytest
from support import analysed, shared

# The capture came with no settings. These give the sweep of its recording.
TI_SETTINGS = """channelCfg 15 1 0
adcCfg 2 1
adcbufCfg -1 0 0 1 1
profileCfg 0 60 7 6 40 0 0 60 1 100 4000 0 0 40
chirpCfg 0 0 0 0 0 0 0 1
frameCfg 0 0 2 0 50 1 0
"""


def nearest_m(lines, start_s, end_s):
    """The nearest person's range in each frame, or infinity."""
    within = [line for line in lines if start_s <= line["time_s"] <= end_s]
    return np.array(
        [min((each["range_m"] for each in line["occupants"]), default=np.inf) for line in within]
    )


def lines_of(name, folder):
    return analysed(shared(f"radar-files/{name}"), folder)


def test_the_pulson_log_has_a_mover_who_closes_from_3_1_to_1_7_m(tmp_path):
    lines = lines_of("pulson-mrm.csv", tmp_path)
    assert np.isfinite(nearest_m(lines, 8, 51)).mean() > 0.9
    assert np.median(nearest_m(lines, 8, 14)) == pytest.approx(3.1, abs=0.2)
    assert np.median(nearest_m(lines, 44, 51)) == pytest.approx(1.7, abs=0.2)


def test_the_pulson_struct_has_a_walker_who_passes_the_surveyed_corners(tmp_path):
    lines = lines_of("pulson-struct.mat", tmp_path)
    for time_s, corner_m in ((8, (1, 1)), (14.7, (-1, 1)), (24.7, (1, -1))):
        range_m = np.hypot(*np.subtract(corner_m, (-2, 2)))
        assert np.median(nearest_m(lines, time_s - 0.3, time_s + 0.3)) == pytest.approx(
            range_m, abs=0.3
        )


def test_the_infineon_recording_has_one_person_at_0_5_to_2_2_m(tmp_path):
    lines = lines_of("infineon", tmp_path)
    assert np.mean(np.abs(nearest_m(lines, 5, 23) - 1.35) < 1) > 0.85
    assert np.mean([len(line["occupants"]) > 1 for line in lines]) < 0.05


def test_the_acconeer_file_has_one_person_at_0_66_m_who_breathes_18_5_a_minute(tmp_path):
    lines = lines_of("acconeer-a121.h5", tmp_path)
    assert np.median(nearest_m(lines, 10, 38)) == pytest.approx(0.66, abs=0.05)
    (found,) = lines[-60]["occupants"]
    assert found["breathing_rate_bpm"] == pytest.approx(18.5, abs=1)


def test_the_ti_capture_has_one_person_at_0_7_m_who_breathes_15_2_a_minute(tmp_path):
    shutil.copy(shared("radar-files/ti-iwr6843.bin"), tmp_path)
    (tmp_path / "profile.cfg").write_text(TI_SETTINGS)
    (found,) = analysed(tmp_path / "ti-iwr6843.bin", tmp_path / "out")[-1]["occupants"]
    assert found["range_m"] == pytest.approx(0.7, abs=0.1)
    assert found["breathing_rate_bpm"] == pytest.approx(15.2, abs=1)


def test_the_xethru_file_whose_truth_is_unknown_but_whose_echoes_move_is_never_clear(tmp_path):
    lines = lines_of("xethru_baseband_iq.dat", tmp_path)
    assert (len(lines), lines[-1]["time_s"]) == (514, pytest.approx(513 / 17))
    assert all(line["occupants"] or line["status"] != "ok" for line in lines)
