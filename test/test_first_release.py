"""What users stored with release 0.1.0 opens whole. That release made the files in first_release/.

They hold one person, waving 3 m from a radar of two channels. The weights are tiny and random.
"""

import dataclasses

import numpy as np
import pytest
from support import ROOT, analysed, twmhar

from twmhar_ros.imaging.heatmaps import HORIZONTAL_MAPS
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.radar.frames import as_complex
from twmhar_ros.radar.recording import open_recording
from twmhar_ros.rhacnet.weights import Weights

STORED = ROOT / "test/first_release"


@pytest.mark.parametrize("name", ["recording", "sqlite3", "mcap"])
def test_a_recording_gives_every_frame_its_background_and_its_person(name, tmp_path):
    recording, written = open_recording(STORED / name), np.load(STORED / "recording/frames.npy")
    frames = [as_complex(frame.samples, recording.radar) for frame in recording]
    np.testing.assert_array_equal(frames, [as_complex(each, recording.radar) for each in written])
    assert recording.simulated and recording.background is not None
    (person,) = analysed(STORED / name, tmp_path)[-1]["occupants"]
    assert person["range_m"] == pytest.approx(3, abs=0.4)


def test_weights_give_the_poses_that_they_gave():
    recording = open_recording(STORED / "recording")
    pipeline = Pipeline(recording.radar, recording.background, weights=STORED / "weights.npz")
    pipeline.process(next(iter(recording)))
    heatmaps = pipeline.heatmaps
    views = {
        name: np.sin(np.arange(view.size)).reshape(view.shape).astype(np.float32)
        for name, view in (("horizontal", heatmaps.horizontal), ("vertical", heatmaps.vertical))
    }
    assert HORIZONTAL_MAPS[18:] == ("clutter",)  # which these weights must ignore
    found = pipeline.perception.detector(dataclasses.replace(heatmaps, **views))
    then_m = np.load(STORED / "keypoints.npy")
    np.testing.assert_allclose([each.keypoints_m for each in found], then_m, atol=1e-3)


def test_a_data_set_trains_those_weights_on(tmp_path):
    twmhar(
        *("train", "--data", STORED / "data", "--init", STORED / "weights.npz", "--steps", 2),
        *("--batch-frames", 4, "--workers", 1, "--device", "cpu", "--output", tmp_path),
    )
    assert Weights.load(tmp_path / "weights.npz").card.activities == ("waving",)
