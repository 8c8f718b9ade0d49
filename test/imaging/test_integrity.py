import numpy as np
import pytest
from hypothesis import given, strategies
from support import RADAR, noise, shared

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.integrity import FrameIntegrity
from twmhar_ros.radar.frames import is_saturated
from twmhar_ros.radar.recording import Recording

FRAMES = noise(np.random.default_rng(0), (12, *RADAR.frame_shape))


def verdicts(frames):
    integrity, found = FrameIntegrity(RADAR), []
    for frame in frames:
        try:
            integrity.usable(frame)
            found.append("")
        except InputError as error:
            found.append(str(error))
    return found


@given(strategies.integers(0, FRAMES[0].size - 8), strategies.integers(8, 3000))
def test_a_stretch_of_zeros_anywhere_spoils_its_frame_and_no_other(start, length):
    frames = FRAMES[:3].copy()
    frames[1].reshape(-1)[start : start + length] = 0
    assert ["hole" in verdict for verdict in verdicts(frames)] == [False, True, False]


def test_a_packet_that_is_lost_at_the_same_place_in_every_frame_is_a_hole_each_time():
    frames = FRAMES.copy()
    frames.reshape(12, -1)[:, 1000:1364] = 0
    assert all("hole" in verdict for verdict in verdicts(frames))


def test_a_dead_channel_and_blanked_samples_are_no_holes_once_seen_to_last():
    frames = FRAMES.copy()
    frames[:, 1, 2] = frames[..., :10] = 0
    assert not any(verdicts(frames)[1:])


@pytest.mark.parametrize("cycle", [1, 2, 5, 12])
def test_a_source_that_cycles_through_its_last_frames_is_stuck_for_as_long_as_it_does(cycle):
    found = verdicts([*FRAMES, *list(FRAMES[-cycle:]) * (100 // cycle)])
    assert not any(found[:12])
    assert all("stuck" in verdict for verdict in found[12:])


def test_every_shared_recording_is_whole_fresh_and_unclipped():
    for file in shared("recordings").rglob("frames.npy"):
        recording = Recording(file.parent)
        integrity = FrameIntegrity(recording.radar)
        assert not any(is_saturated(integrity.usable(each.samples)) for each in recording), file
