"""Scenes in which a detector is easily wrong. The default radar gets the shipped weights."""

import copy
import itertools

import numpy as np
import pytest
from rooms import SMALL, ids, is_clear, kinds, near, small_scene
from support import person, pipeline_for, results_of, scene, shared

from twmhar_ros.occupants.results import EventKind, Status, Whereabouts
from twmhar_ros.pipeline import Pipeline

FURNISHED = {"furnished": True}
NO_WALL = {"loss_db": 0, "permittivity": 1, "thickness_m": 0.001}


def sitter(x_m, y_m, rate_bpm=15, **more):
    values = {"breathing_rate_bpm": rate_bpm, "breathing_depth_m": 0.008} | more
    return person("sitting", x_m, y_m, still=True, **values)


def rescue(*people, **values):
    return scene(*people, **{"background_frames": 0, "duration_s": 20} | values)


def is_never_clear(results):
    return not any(map(is_clear, results))


@pytest.mark.parametrize("rate_bpm", [9, 30, 45, 50, 60])
def test_a_breath_of_any_rate_is_one_person_with_that_rate(rate_bpm):
    results = results_of(small_scene(sitter(4, 1, rate_bpm), seed=rate_bpm))
    (found,) = results[-1].occupants
    assert near(results[-1], 4, 1)
    assert found.breathing_rate_bpm == pytest.approx(rate_bpm, abs=1)


@pytest.mark.parametrize("rate_bpm", [4, 6])
def test_a_breath_too_slow_to_tell_from_sway_still_forbids_clear(rate_bpm):
    results = results_of(small_scene(sitter(4, 1, rate_bpm), duration_s=30, seed=rate_bpm))
    assert is_never_clear(results)
    rates_bpm = {each.breathing_rate_bpm for result in results for each in result.occupants}
    assert all(abs(each - rate_bpm) < 1 for each in rates_bpm - {None})


def test_a_slow_and_a_fast_breather_are_each_one_living_person():
    results = results_of(rescue(sitter(4, 1, 5), sitter(7, -1, 45), seed=1))
    (slow,), (fast,) = near(results[-1], 4, 1), near(results[-1], 7, -1)
    assert (len(results[-1].occupants), is_never_clear(results)) == (2, True)
    assert slow.unseen_s < 1
    assert fast.breathing_rate_bpm == pytest.approx(45, abs=1)


def test_someone_restless_is_one_person_and_has_no_wrong_rate():
    restless = person("sitting", 5, 0, breathing_rate_bpm=24, motion_folder=shared("motion"))
    results = results_of(rescue(restless, seed=108))
    assert ids(results[60:]) == {(1,)}
    rates_bpm = {result.occupants[0].breathing_rate_bpm for result in results[60:]}
    assert all(abs(each - 24) < 1 for each in rates_bpm - {None})


def test_someone_on_their_back_who_was_in_the_background_is_found_and_it_is_never_clear():
    script = [{"activity": "lying", "still": True, "posture": "supine"}]
    casualty = {"script": script, "position_m": (5, -1), "in_background": True}
    results = results_of(scene(casualty | {"breathing_rate_bpm": 14}, duration_s=20, seed=11))
    assert is_never_clear(results)
    assert near(results[-1], 5, -1) == list(results[-1].occupants) != []


def test_someone_who_falls_and_lies_too_still_to_see_stays_listed_under_their_id():
    script = [
        {"activity": "walking", "duration_s": 4},
        {"activity": "falling", "duration_s": 3},
        {"activity": "lying", "still": True},
    ]
    faller = {"script": script, "position_m": (10, 0), "breathing_depth_m": 0}
    results = results_of(rescue(faller, duration_s=22, wall={"loss_db": 20}, seed=3))
    assert all(1 in each for each in ids(results[60:]))
    assert kinds(results).count(EventKind.FELL) == 1
    assert [each.id for each in results[-1].occupants] == [1]


def test_someone_who_holds_their_breath_stays_listed_with_one_event_each_way():
    pauses = [{"start_s": 22, "duration_s": 20}]
    results = results_of(small_scene(sitter(3, 1, breathing_pauses=pauses), duration_s=52))
    assert ids(results[150:]) == {(1,)}
    (silent,) = results[410].occupants
    assert (silent.breathing_rate_bpm, silent.unseen_s > 10) == (None, True)
    assert kinds(results[150:]) == [EventKind.SIGN_OF_LIFE_LOST, EventKind.SIGN_OF_LIFE_REGAINED]


@pytest.mark.parametrize("loss_db", [30, 36, 45])
def test_behind_a_thick_wall_a_person_is_found_once_or_the_wall_is_named(loss_db):
    results = results_of(small_scene(sitter(6, 1), wall={"loss_db": loss_db}, seed=loss_db))
    last = results[-1]
    assert is_never_clear(results)
    assert near(last, 6, 1) == list(last.occupants)
    assert last.occupants or "covered" in last.reasons[0]


def test_a_stated_wall_that_is_not_there_hides_nobody():
    last = results_of(small_scene(sitter(6, 1), wall=NO_WALL, seed=3))[-1]
    assert near(last, 6, 1) == list(last.occupants) != []


def test_an_unstated_wall_that_lets_nothing_through_is_degraded():
    radar, wall = SMALL.model_copy(update={"wall": None}), {"loss_db": 120, "thickness_m": 0.24}
    results = results_of(small_scene(person("walking", 4, 0), radar=radar, wall=wall))
    assert {result.status for result in results[20:]} == {Status.DEGRADED}
    assert "too little comes back" in results[-1].reasons[0]


def test_scrambled_antennas_are_named():
    hardware = {"phase_error_deg": 180}
    last = results_of(rescue(person("waving", 6, 1), hardware=hardware, duration_s=2, seed=1))[-1]
    assert (last.status, "antennas do not focus" in last.reasons[0]) == (Status.DEGRADED, True)


def test_swapped_i_and_q_are_named():
    simulator = small_scene(person("walking", 4, 0), duration_s=3)
    pipeline = pipeline_for(simulator)
    last = [pipeline.push(1j * frame.samples.conj()) for frame in simulator][-1]
    assert (last.status, "order of I and Q" in last.reasons[0]) == (Status.DEGRADED, True)


@pytest.mark.parametrize(
    ("place_m", "zones_m", "whereabouts"),
    [
        ((5, 1), (4, 6, 0, 2), Whereabouts.MASKED_ZONE),
        ((5, 2.6), (), Whereabouts.OUTSIDE_AREA),
        ((8.1, 0), (), Whereabouts.OUTSIDE_AREA),
    ],
)
def test_someone_who_may_not_be_reported_is_a_possible_person(place_m, zones_m, whereabouts):
    simulator = small_scene(person("waving", *place_m), room={"y_m": (-3, 3.5), "depth_m": 10})
    results = results_of(simulator, masked_zones_m=zones_m)
    last = results[-1]
    assert (is_never_clear(results), last.status, last.occupants) == (True, Status.DEGRADED, ())
    assert last.possible_people[0].whereabouts == whereabouts
    assert np.linalg.norm(last.possible_people[0].position_m[:2] - place_m) < 0.75
    assert last.coverage.masked.any() == bool(zones_m)
    assert not last.coverage.chance[last.coverage.masked].any()


def test_someone_right_behind_the_wall_is_one_person():
    results = results_of(rescue(person("standing", 0.64, 0, still=True), seed=2))
    assert ids(results[200:]) == {(1,)}
    assert near(results[-1], 0.64, 0)


@pytest.mark.parametrize("rates_bpm", [(12, 20), (25, 10)])
def test_two_people_side_by_side_are_told_apart_by_their_rates(rates_bpm):
    pair = sitter(5, 0, rates_bpm[0]), sitter(5, 0.4, rates_bpm[1])
    last = results_of(small_scene(*pair, duration_s=22, seed=1))[-1]
    from_the_right = sorted(last.occupants, key=lambda each: each.position_m[1])
    assert [each.breathing_rate_bpm for each in from_the_right] == pytest.approx(rates_bpm, abs=1)


def test_two_people_who_breathe_at_one_rate_among_furniture_are_two_and_have_no_ghosts():
    simulator = small_scene(sitter(3, -1), sitter(5.5, 1), room=FURNISHED, seed=2)
    last = results_of(simulator)[-1]
    assert (len(last.occupants), len(near(last, 3, -1)), len(near(last, 5.5, 1))) == (2, 1, 1)


def test_an_operator_at_their_stated_place_is_nobody_and_that_spot_is_not_covered():
    radar = SMALL.model_copy(update={"operator_m": (-3, 0)})
    results = results_of(small_scene(person("standing", -3, 0), radar=radar, seed=1))
    assert ids(results) == {()}
    coverage = results[-1].coverage
    assert coverage.centres_m(0)[coverage.masked.any(axis=1)].mean() == pytest.approx(2.7, abs=0.2)


def test_drift_against_a_background_is_nobody():
    assert ids(results_of(scene(duration_s=15, hardware={"drift_rad_s": 0.005}, seed=2))) == {()}


@pytest.mark.parametrize(
    "hardware",
    [
        {"drift_rad_s": 0.005},
        {"interference": {"samples": 1}},
        {"interference": {"samples": 2, "level_db": 10}},
    ],
)
def test_an_empty_room_earns_clear_through_drift_and_interference(hardware):
    results = results_of(small_scene(hardware=hardware, room=FURNISHED))
    assert (ids(results), is_clear(results[-1])) == ({()}, True)


@pytest.mark.parametrize(("frequency_hz", "by_m"), [(20.25, (1e-4, 0, 0)), (29.6, (3e-4, 1e-4, 0))])
def test_a_shaking_radar_is_named_and_is_nobody(frequency_hz, by_m):
    hardware = {"vibration": {"frequency_hz": frequency_hz, "amplitude_m": by_m}}
    results = results_of(small_scene(hardware=hardware))
    assert ids(results) == {()}
    assert (results[-1].status, "vibrates" in results[-1].reasons[0]) == (Status.DEGRADED, True)


def test_frames_that_are_stamped_at_half_the_stated_rate_give_no_rate_and_say_why():
    radar = SMALL.model_copy(update={"frame_rate_hz": 20})
    pipeline = Pipeline(radar)
    frames = enumerate(small_scene(sitter(4, 1), duration_s=32))
    results = [pipeline.push(frame.samples, n, frame.time_s) for n, frame in frames]
    assert results[-1].reasons[0] == "frames are stamped at 10 Hz, and frame_rate_hz is 20"
    assert {e.breathing_rate_bpm for result in results for e in result.occupants} == {None}


def test_clear_is_withdrawn_at_once_when_the_source_sticks_and_must_be_earned_again():
    simulator = small_scene(duration_s=24)
    pipeline, frames = pipeline_for(simulator), [frame.samples for frame in simulator]
    assert is_clear([pipeline.push(each) for each in frames[:200]][-1])
    for stuck in (frames[198:200], [frames[0] * 0]):
        broken = copy.copy(pipeline)
        broken.stream, broken.perception = copy.deepcopy((pipeline.stream, pipeline.perception))
        during = [broken.push(each) for each in itertools.islice(itertools.cycle(stuck), 20)]
        assert {result.status for result in during} == {Status.DEGRADED}
        assert is_never_clear([broken.push(each) for each in frames[200:]])


def test_a_slow_walker_is_not_taken_for_a_machine_while_the_floor_is_unknown():
    results = results_of(rescue(person("walking", 5, 0), duration_s=3))
    assert ids(results[39:]) == {(1,)}
