"""Real radars, under the defaults. The detector's constants were set on these same recordings."""

import numpy as np
import pytest
from rooms import ids
from support import refusal, shared, shipped_weights

from twmhar_ros.bench.real import TRUTH_FILE, Truths, results_of, scored
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.radar.recording import open_recording

TRUTHS = {each.name: each for each in Truths.load(TRUTH_FILE).recordings}


@pytest.mark.parametrize("name", TRUTHS)
def test_one_person_is_one_person_at_their_range_and_rate(name):
    truth, paths = TRUTHS[name], sorted(shared("recordings").glob(name))
    least_found, most_false = (0.9, 0.1) if "walk" in name else (0.95, 0.05)
    assert paths
    for path in paths:
        score = scored(truth, results_of(path, shipped_weights()))
        assert (score.moving_frames, score.wrongly_clear_frames) == (0, 0), path
        assert np.mean(score.false) <= most_false * truth.people, path
        assert not truth.people or np.mean(score.found) >= least_found, path
        assert not truth.rates_bpm or np.median(score.rate_errors_bpm) <= 1, path


def test_a_walker_whose_echo_fades_keeps_their_id_with_time_run_backwards():
    recording = open_recording(shared("recordings/real-walk/104"))
    pipeline = Pipeline(recording.radar, weights=shipped_weights())
    results = [pipeline.push(frame.samples) for frame in reversed(list(recording))]
    assert ids(results[60:]) == {(1,)}


def test_a_radars_own_flicker_is_nobody_at_two_frames_a_second():
    """After 113 s the walker is far away, and the echo at 2.5 m swings 26 times a minute."""
    results = results_of(shared("recordings/real-walk-2hz"), shipped_weights())
    assert (
        min(e.range_m for time_s, result in results if time_s > 105 for e in result.occupants) > 3
    )


def test_a_folder_with_none_of_the_recordings_is_refused(tmp_path, capsys):
    assert "none of the real recordings" in refusal(capsys, "bench", "real", tmp_path)
