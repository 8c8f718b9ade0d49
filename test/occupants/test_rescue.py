"""The shipped weights in the situations that a rescue brings."""

import numpy as np
import pytest
from rooms import kinds, near
from support import analysed, person, results_of, scene, shared, shipped_weights, without_close_up

from twmhar_ros.evaluation.evaluation import score_session
from twmhar_ros.evaluation.summary import summarise
from twmhar_ros.imaging.stream import HeatmapStream
from twmhar_ros.mocap.sessions import Session
from twmhar_ros.occupants.perception import Perception
from twmhar_ros.occupants.results import EventKind, Status


def figures_of(name, scored_from_s):
    session = Session(recording=shared(f"recordings/{name}"))
    return summarise([score_session(session, scored_from_s, shipped_weights())], 20)


@pytest.mark.parametrize(
    "wall", [{"thickness_m": 0.32, "permittivity": 6}, {"thickness_m": 0.16, "permittivity": 3}]
)
def test_a_casualty_beside_a_walker_is_found_with_no_background_and_a_misstated_wall(wall):
    casualty = person("lying", 6, -1, still=True, breathing_rate_bpm=14, breathing_depth_m=0.008)
    results = results_of(
        scene(
            casualty,
            person("walking", 9, 1),
            duration_s=21,
            background_frames=0,
            wall=wall | {"loss_db": 13},
        )
    )
    assert results[60].occupants
    assert {result.status for result in results[:380]} == {Status.WARMING_UP}
    assert (results[400].status, len(results[400].occupants)) == (Status.OK, 2)
    (found,) = near(results[400], 6, -1)
    assert (found.activity, found.breathing_rate_bpm) == ("lying", pytest.approx(14, abs=1))
    assert [each.breathing_rate_bpm for each in results[400].occupants if each is not found] == [
        None
    ]


def test_a_clear_breath_is_a_person_whatever_the_network_says_and_a_fans_line_is_not():
    class BlindNetwork:
        activities, every_frames = ("standing",), 2

        def __call__(self, heatmaps):
            return []

        def reset(self):
            pass

    casualty = person("sitting", 6, -1, still=True, breathing_rate_bpm=20)
    simulator, perception = scene(casualty, duration_s=16, room={"fans": 1}), Perception()
    stream = HeatmapStream(simulator.radar)
    perception.use(simulator.radar, BlindNetwork())
    last = [perception.push(stream.push(frame.samples)) for frame in simulator][-1]
    assert near(last, 6, -1) == list(last.occupants) != []


def test_someone_who_sits_down_and_keeps_still_keeps_their_id():
    script = [
        {"activity": "walking", "duration_s": 3},
        {"activity": "sitting", "still": True, "posture": "chair"},
    ]
    results = results_of(
        scene({"script": script, "position_m": (4, 0)}, duration_s=60, background_frames=0)
    )
    assert {tuple(each.id for each in result.occupants) for result in results[60:]} == {(1,)}
    assert results[-1].occupants[0].activity == "sitting"


@pytest.mark.parametrize("background_frames", [0, 40])
def test_someone_who_leaves_is_gone_in_5_s_even_if_they_are_in_the_background(background_frames):
    script = [{"activity": "sitting", "still": True, "duration_s": 13}, {"activity": "walking"}]
    leaver = {"script": script, "position_m": (5, 1), "in_background": True, "leaves_s": 18}
    results = results_of(scene(leaver, duration_s=40, background_frames=background_frames))
    assert near(results[250], 5, 1)
    assert not any(result.occupants for result in results[460:])
    assert kinds(results)[-1] == EventKind.LOST


def test_a_room_with_a_fan_and_drift_stays_empty():
    results = results_of(
        scene(duration_s=25, background_frames=0, room={"fans": 1}, hardware={"drift_rad_s": 1e-3})
    )
    assert not any(result.occupants for result in results)
    assert results[400].status == Status.OK


def test_a_side_walls_ghost_is_not_a_person_and_a_masked_zone_hides_only_its_own():
    people, room = (
        (person("waving", 5, 1.4), person("standing", 9, -1)),
        {"y_m": (-3, 2), "bounce": 1.3},
    )
    assert len(results_of(scene(*people, duration_s=3, room=room))[-1].occupants) == 2
    masked = results_of(scene(*people, duration_s=3, room=room), masked_zones_m=(4, 6, 0, 3))[-1]
    assert masked.occupants == tuple(near(masked, 9, -1)) != ()


@pytest.mark.parametrize(
    ("activity", "event"),
    [("falling", [EventKind.FELL]), ("lying", []), ("waving", [EventKind.WAVING_FOR_HELP])],
)
def test_falling_and_waving_are_events_and_lying_down_is_not(activity, event):
    script = [{"activity": "standing", "duration_s": 3}, {"activity": activity}]
    happened = kinds(results_of(scene({"script": script, "position_m": (5, 0)}, duration_s=10)))
    assert happened[0] == EventKind.FOUND
    assert EventKind.ACTIVITY_CHANGED in happened
    assert [
        kind for kind in happened if kind in (EventKind.FELL, EventKind.WAVING_FOR_HELP)
    ] == event


@pytest.mark.parametrize("name", ["two-people", "three-people"])
def test_people_and_activities_from_another_simulator(name):
    figures = figures_of(name, 2)
    assert figures["accuracy"] >= 0.8
    assert figures["false_per_frame"] <= 0.1
    assert figures["status_frames"] == {"warming_up": 80}


def test_motionless_people_and_their_rates_from_another_simulator():
    figures = figures_of("still-no-background", 20)
    assert figures["found"] >= 0.95
    assert figures["rates_given"] >= 0.95
    assert figures["rates_given_within_2_bpm"] == 1


def test_a_real_persons_range_and_breathing_match_the_chest_belt(tmp_path):
    lines = analysed(shared("recordings/real-breathing"), tmp_path)
    settled = [line["occupants"] for line in lines if line["time_s"] >= 40]
    assert (
        np.mean([len(each) == 1 and abs(each[0]["position"][0] - 1.74) <= 0.25 for each in settled])
        >= 0.95
    )
    assert (settled[0][0]["activity"], settled[0][0]["keypoints"]) == ("unknown", None)
    for start_s, belt_bpm in ((30, 14.9), (60, 14.5), (90, 16.8)):
        # A rate describes the 20 s before it.
        span = [line for line in lines if start_s + 15 <= line["time_s"] < start_s + 30]
        rates_bpm = [line["occupants"][0]["breathing_rate_bpm"] or 0 for line in span]
        assert np.median(rates_bpm) == pytest.approx(belt_bpm, abs=1)


def test_a_walker_moves_on_in_the_frames_between_the_networks_looks():
    simulator = scene(person("walking", 4, 0, heading_deg=0), duration_s=3)
    results = results_of(simulator, weights=without_close_up())[31:]
    walkers = [result.occupants[0] for result in results]
    assert [each.unseen_s for each in walkers[:4]] == pytest.approx([0.05, 0, 0.05, 0])
    for seen, coasted in zip(walkers[1::2], walkers[2::2], strict=False):
        assert np.linalg.norm(seen.velocity_m_s) > 0.2
        step_m = np.broadcast_to(0.05 * seen.velocity_m_s, (17, 3))
        np.testing.assert_allclose(coasted.keypoints_m - seen.keypoints_m, step_m, atol=1e-6)
