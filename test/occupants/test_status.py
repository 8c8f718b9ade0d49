"""Whatever blinds the radar, the result must never look like an empty room."""

import numpy as np
import pytest
from support import is_watching, noise, person, pipeline_for, results_of, scene

from twmhar_ros.imaging.stream import HeatmapStream
from twmhar_ros.occupants.results import Status

RNG = np.random.default_rng(0)


def clipped(frame):
    limit = 0.5 * np.abs(frame.real).max()
    return np.clip(frame.real, -limit, limit) + 1j * np.clip(frame.imag, -limit, limit)


def with_dead_receiver(frame, noise_rms):
    frame = frame.copy()
    frame[:, 5] = noise(RNG, frame[:, 5].shape, noise_rms)
    return frame


FAULTS = {
    "saturated": lambda frame, rms: clipped(frame),
    "4 of 64 channels are dead, the first at tx 0, rx 5": with_dead_receiver,
    "4 of 64 channels are dead": lambda frame, rms: with_dead_receiver(frame, 0),
    "only noise": lambda frame, rms: noise(RNG, frame.shape, rms),
    "NaN": lambda frame, rms: frame * np.nan,
    "all zeros": lambda frame, rms: frame * 0,
    "shape": lambda frame, rms: frame[..., :100],
    "stuck": lambda frame, rms: np.ones_like(frame) * np.arange(128),
}


@pytest.mark.parametrize("reason", FAULTS)
def test_a_fault_gives_degraded_with_its_reason_and_the_system_recovers(reason):
    simulator = scene(person("standing", 6, 0), duration_s=8.5, hardware={"snr_db": 56})
    pipeline, results = pipeline_for(simulator), []
    for index, frame in enumerate(simulator):
        if index == 49:
            rms = pipeline.heatmaps.noise_floor
        results.append(
            pipeline.push(FAULTS[reason](frame.samples, rms) if 50 <= index < 80 else frame.samples)
        )
    assert is_watching(results[49])
    assert all(result.status == Status.DEGRADED for result in results[53:80])
    assert (results[79].status, reason in " ".join(results[79].reasons)) == (Status.DEGRADED, True)
    assert all(result.occupants for result in results[49:])
    assert (results[-1].status, len(results[-1].occupants)) == (Status.WARMING_UP, 1)


def test_a_wall_that_lets_nothing_through_is_never_ok():
    results = results_of(scene(person("standing", 6, 0), duration_s=4, wall={"loss_db": 80}))
    assert Status.OK not in {result.status for result in results}
    assert results[-1].status == Status.DEGRADED
    assert results[-1].reasons[0].startswith("too little comes back through the wall")


@pytest.mark.parametrize(("every", "status"), [(25, Status.WARMING_UP), (3, Status.DEGRADED)])
def test_lost_frames_keep_the_ids_and_heavy_loss_is_degraded(every, status):
    simulator = scene(person("walking", 6, 0), duration_s=5)
    pipeline = pipeline_for(simulator)
    results = [
        pipeline.push(frame.samples, n) for n, frame in enumerate(simulator) if (n + 1) % every
    ]
    assert results[-1].status == status
    assert {tuple(each.id for each in result.occupants) for result in results[30:]} == {(1,)}


def test_someone_right_at_the_wall_is_not_a_dead_channel():
    simulator = scene(
        person("walking", 1.3, 0), duration_s=3, seed=27, wall={}, background_frames=0
    )
    assert {result.status for result in results_of(simulator)} == {Status.WARMING_UP}


def test_a_glitch_is_not_a_person():
    simulator = scene(duration_s=5)
    pipeline = pipeline_for(simulator)
    results = [
        pipeline.push(f.samples * (1j if n % 30 == 29 else 1)) for n, f in enumerate(simulator)
    ]
    assert {(result.status, result.occupants) for result in results} == {(Status.WARMING_UP, ())}


@pytest.mark.parametrize("by_m", [(0.003, 0, 0), (-0.3, 0, 0), (0, 0.2, 0)])
def test_sensor_movement_is_seen_in_the_echoes_and_drops_the_background(by_m):
    moves = [{"start_s": 2.5, "duration_s": 0.5, "by_m": by_m}]
    simulator = scene(person("waving", 6, 0), duration_s=7, sensor_moves=moves)
    pipeline = pipeline_for(simulator)
    results = [pipeline.push(frame.samples) for frame in simulator]
    assert is_watching(results[49])
    assert (results[61].status, results[61].occupants) == (Status.SENSOR_MOVING, ())
    assert results[-1].status == Status.WARMING_UP
    assert not pipeline.heatmaps.has_background
    assert [occupant.id for occupant in results[-1].occupants] == [2]


def is_ever_moving(simulator):
    stream = HeatmapStream(simulator.radar)
    return any(stream.push(frame.samples).sensor_moving for frame in simulator)


@pytest.mark.parametrize(("start_s", "by_m"), [(1.5, 0.05), (0, 0.3)])
def test_a_move_along_the_wall_is_seen_though_the_walls_own_echo_stays(start_s, by_m):
    moves = [{"start_s": start_s, "duration_s": 0.5, "by_m": (0, by_m, 0)}]
    for seed in range(4):
        room = {"furniture": 10}
        assert is_ever_moving(scene(seed=seed, duration_s=2.2, room=room, sensor_moves=moves))


def test_a_crowd_in_a_bare_room_is_not_a_move():
    crowd = [{"script": [{"activity": "walking"}]}] * 6
    for seed in range(4):
        assert not is_ever_moving(scene(*crowd, seed=seed, duration_s=2, room={"furniture": 8}))


def test_people_who_shade_a_furnished_room_from_close_by_are_not_a_move():
    for seed in range(6):
        someone, room = person("walking", 2, 0), {"furnished": True}
        assert not is_ever_moving(scene(someone, seed=seed, duration_s=1, room=room))


def test_a_background_from_another_place_is_dropped():
    simulator = scene(
        duration_s=3, sensor_moves=[{"start_s": 0, "duration_s": 0.001, "by_m": (-0.05, 0, 0)}]
    )
    pipeline = pipeline_for(simulator)
    results = [pipeline.push(frame.samples) for frame in simulator if frame.time_s]
    assert not pipeline.heatmaps.has_background
    assert {(result.status == Status.OK, result.occupants) for result in results} == {(False, ())}


@pytest.mark.parametrize("jump_s", [-100, 100])
def test_a_jump_in_time_starts_afresh(jump_s):
    simulator = scene(duration_s=19.6)
    pipeline = pipeline_for(simulator)
    results = [
        pipeline.push(f.samples, n, f.time_s + jump_s * (n >= 390)) for n, f in enumerate(simulator)
    ]
    assert [result.status for result in results[389:391]] == [Status.OK, Status.WARMING_UP]
