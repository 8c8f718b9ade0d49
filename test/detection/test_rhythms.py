import math

import numpy as np
import pytest
from support import free_space_echo, noise, radar_with

from twmhar_ros.detection.rhythms import Cause
from twmhar_ros.detection.unexplained import Unexplained
from twmhar_ros.detection.watch import Watch
from twmhar_ros.imaging.stream import HeatmapStream
from twmhar_ros.search.flat import SimulatedFlat
from twmhar_ros.search.poses import Pose

RADAR = radar_with(sweep={"samples": 128}, wall=None)


def watched(radar, frames, count):
    stream, watch = HeatmapStream(radar), Watch(radar, tracks=False)
    stream.push(next(frames))
    for _ in range(count):
        watch.push(stream.push(next(frames)))
    return watch


@pytest.mark.parametrize(("tone", "cause"), [(0.0, Cause.BREATH), (1.0, Cause.MACHINE)])
def test_a_slow_line_is_a_machines_if_a_faint_quick_tone_comes_with_it(tone, cause):
    """Each has the power of one frame's noise, which no single frame can show."""
    rng, place_m = np.random.default_rng(1), (6, 1, 1)
    unit = free_space_echo(RADAR, place_m) * math.sqrt(1.5 / math.prod(RADAR.frame_shape))

    def frames():
        for time_s in np.arange(300) / RADAR.frame_rate_hz:
            slow, quick = math.sin(math.tau * 0.3 * time_s), np.exp(1j * math.tau * 2.3 * time_s)
            change = math.sqrt(2) * slow + tone * quick
            yield unit * (30 + change) + noise(rng, RADAR.frame_shape)

    rhythm = watched(RADAR, frames(), 230).window.rhythms[0]
    assert rhythm.cause == cause
    assert rhythm.rate_bpm == pytest.approx(18, abs=1.5)
    assert math.dist(rhythm.position_m[:2], place_m[:2]) < 0.3


@pytest.mark.parametrize(("rate_hz", "possible_people"), [(1.6, 1), (2.2, 1), (4.3, 0)])
def test_a_faint_tone_that_a_heart_could_make_stays_a_possible_person(rate_hz, possible_people):
    rng, place_m = np.random.default_rng(3), (6, 1, 1)
    unit = free_space_echo(RADAR, place_m) * math.sqrt(1.5 / math.prod(RADAR.frame_shape))
    beats = 3 * np.sin(math.tau * rate_hz * np.arange(300) / RADAR.frame_rate_hz)
    watch = watched(RADAR, (unit * (30 + b) + noise(rng, RADAR.frame_shape) for b in beats), 260)
    near_m = [m for m in Unexplained(watch).places_m([]) if math.dist(m[:2], place_m[:2]) < 1]
    assert len(near_m) == possible_people


def test_a_walkers_many_strong_lines_do_not_hide_a_casualtys_breath():
    flat, pose = SimulatedFlat(), Pose(8.15, -4.75, math.pi / 2)
    breaths = watched(flat.radar, flat.frames_at(pose), 400).breaths
    (own,) = (b for b in breaths if math.dist(pose.to_map(b.position_m[:2]), (8.3, -3.4)) < 0.5)
    assert own.rate_bpm == pytest.approx(12, abs=1.5)


def test_noise_keeps_its_level_on_a_radar_that_has_no_near_echo_to_steady_it():
    rng, echo = np.random.default_rng(2), free_space_echo(RADAR, (6, 1, 1)) / 2
    watch = watched(RADAR, (echo + noise(rng, RADAR.frame_shape) for _ in range(200)), 180)
    assert watch.window.level < 1.1
    assert not watch.changes.machine_power.any()
