"""The detector that needs no weights, on simulated radars of other bands and rates."""

import numpy as np
import pytest
from rooms import ids, is_clear
from support import person, radar_with, results_of, scene

from twmhar_ros.pipeline import Pipeline

RADARS = {
    "0.5 GHz": (0.5e9, 1.5e9, 16),
    "3 GHz at 2 Hz": (3.1e9, 1.7e9, 2),
    "6.5 GHz": (6.5e9, 1.5e9, 20),
    "77 GHz": (77e9, 1e9, 40),
}


def one_channel_scene(name, *people, **values):
    start_hz, bandwidth_hz, rate_hz = RADARS[name]
    radar = radar_with(
        sweep={"start_frequency_hz": start_hz, "bandwidth_hz": bandwidth_hz, "samples": 96,
               "duration_s": None},
        frame_rate_hz=rate_hz,
        antennas={"tx": [[0, 0, 1]], "rx": [[0, 0, 1]]},
        wall=None,
        area={"x_m": (0.5, 6), "y_m": (-1.5, 1.5)},
    )  # fmt: skip
    room = {"furnished": True, "furniture": 8}
    usual = {"radar": radar, "wall": {}, "background_frames": 0, "duration_s": 20, "room": room}
    return scene(*people, **usual | {"hardware": {"snr_db": 35}, "seed": 2} | values)


@pytest.mark.parametrize("name", RADARS)
def test_a_still_person_has_their_range_and_rate_and_no_claim_to_a_bearing(name):
    sitter = person("sitting", 4, 0, still=True, breathing_rate_bpm=17)
    (found,) = results_of(one_channel_scene(name, sitter))[-1].occupants
    assert found.range_m == pytest.approx(4, abs=0.4)
    assert found.breathing_rate_bpm == pytest.approx(17, abs=1)
    assert found.covariance_m2[1, 1] > 1


def test_an_empty_room_earns_clear():
    results = results_of(one_channel_scene("0.5 GHz"))
    assert (ids(results), is_clear(results[-1])) == ({()}, True)


def test_a_brisk_walker_is_followed_into_their_own_tail():
    simulator = one_channel_scene("0.5 GHz", person("walking", 4, 0), duration_s=12)
    pipeline = Pipeline(simulator.radar)
    pairs = [(frame, pipeline.push(frame.samples)) for frame in simulator][48:]
    errors_m = [r.occupants[0].range_m - np.hypot(*f.keypoints_m[0, 0, :2]) for f, r in pairs]
    assert ids(result for _, result in pairs) == {(1,)}
    assert np.mean(np.abs(errors_m) < 0.6) > 0.9
    assert np.mean([result.occupants[0].moving for _, result in pairs]) > 0.8


def test_a_breath_that_also_shows_on_flickering_clutter_is_no_machine():
    sitter = person("sitting", 3, 0, still=True)
    last = results_of(one_channel_scene("0.5 GHz", sitter, seed=1, duration_s=22))[-1]
    assert [each.range_m for each in last.occupants] == [pytest.approx(3, abs=0.4)]
