"""One entry for each person, whatever the scans and radars."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from search_scenes import (
    SOUTH,
    WEST,
    WEST_AGAIN,
    Robot,
    occupant,
    places,
    result,
    seen,
)

from twmhar_ros.errors import InputError
from twmhar_ros.occupants.results import PossiblePerson, Result, Status, Whereabouts
from twmhar_ros.search.building import BuildingSearch
from twmhar_ros.search.entries import State, Urgency
from twmhar_ros.search.poses import Pose


@pytest.fixture
def robot():
    return Robot(BuildingSearch())


def walker(id, pose, start_m, velocity_m_s):
    def people(second):
        place_m = np.add(start_m, np.multiply(velocity_m_s, second))
        speed = {"velocity_m_s": (math.hypot(*velocity_m_s), 0), "activity": "walking"}
        return [seen(id, pose, place_m, age_s=second, **speed)]

    return people


def test_a_person_ahead_of_a_radar_that_faces_north_is_north_of_it(robot):
    snapshot = robot.watch(Pose(4, -2.5, math.pi / 2), lambda _: [occupant(1, (6, 1))])
    assert places(snapshot) == [[3, 3.5]]


def test_views_from_two_sides_give_one_entry_that_is_sharper_than_either(robot):
    (first,) = robot.scan(WEST, (5, 1.4), sigma_m=(0.05, 0.4)).entries
    (both,) = robot.scan(SOUTH, (5.4, 1), sigma_m=(0.05, 0.4)).entries
    # Each radar had the range right and the bearing wrong.
    assert math.dist(both.position_m[:2], (5, 1)) < 0.1
    assert (both.id, both.seen_by, both.state) == (first.id, (1, 2), State.LIKELY)
    assert np.trace(both.covariance_m2) < np.trace(first.covariance_m2) / 4


def test_the_stated_covariance_is_the_real_scatter_under_pose_errors():
    rng, squares = np.random.default_rng(0), []
    for _ in range(40):
        robot = Robot(BuildingSearch())
        for pose in (WEST, SOUTH):
            told = Pose(*rng.normal(pose.place_m, 0.1), rng.normal(pose.yaw_rad, math.radians(2)))
            echo_m = pose.from_map((6, 1)) + rng.normal(0, (0.05, 0.1)) + rng.normal(0, 0.08, 2)
            robot.drive(1)
            snapshot = robot.watch(told, lambda _, echo_m=echo_m: [occupant(1, echo_m)], 3)
        (entry,) = snapshot.entries
        error_m = entry.position_m[:2] - (6, 1)
        squares.append(error_m @ np.linalg.solve(entry.covariance_m2, error_m))
    assert 1.3 < np.mean(squares) < 2.8  # chi-squared, with two degrees of freedom


def test_a_scan_with_a_wrong_heading_is_corrected_also_for_someone_whom_it_alone_saw(robot):
    shared_m, far_m = [(3, 2), (5, -2), (7, 2)], (10, 0)
    robot.scan(SOUTH, *shared_m)
    robot.scan(Pose(5, 5, -math.pi / 2), *shared_m)
    snapshot = robot.scan(WEST, *shared_m, far_m, told=Pose(0, 0, math.radians(3)))
    # Left alone, three degrees would put them 52 cm off.
    assert math.dist(snapshot.entries[3].position_m[:2], far_m) < 0.2


def test_two_radars_with_no_angle_place_a_person_where_their_ranges_cross(robot):
    for pose in (WEST, SOUTH):
        robot.drive()
        range_m = math.dist(pose.place_m, (6.5, 2))
        snapshot = robot.watch(pose, lambda _, r=range_m: [occupant(1, (r, 0), sigma_m=(0.05, 3))])
    (entry,) = snapshot.entries
    assert math.dist(entry.position_m[:2], (6.5, 2)) < 0.05


@settings(max_examples=10)
@given(st.permutations([WEST, WEST_AGAIN, SOUTH]), st.floats(0.5, 2), st.floats(0, math.pi))
def test_neighbours_whom_a_scan_tells_apart_stay_two(poses, apart_m, angle_rad):
    robot = Robot(BuildingSearch())
    people_m = [(5, 0), (5 + apart_m * math.cos(angle_rad), apart_m * math.sin(angle_rad))]
    for pose in poses:
        people_m.reverse()
        snapshot = robot.scan(pose, *people_m)
    assert np.allclose(sorted(places(snapshot)), sorted(np.round(people_m, 2).tolist()), atol=0.02)
    assert [entry.seen_by for entry in snapshot.entries] == [(1, 2, 3)] * 2


def test_a_ghost_that_a_well_covered_view_contradicts_is_doubtful_and_stays_listed(robot):
    robot.scan(WEST, (4, 1), (7, 1.5))
    person, ghost = robot.scan(SOUTH, (4, 1)).entries
    assert (person.state, ghost.state) == (State.LIKELY, State.DOUBTFUL)
    assert (ghost.seen_by, ghost.missed_by) == ((1,), (2,))
    assert "scan 2" in ghost.remarks[0]


@pytest.mark.parametrize(("place_m", "chance"), [((4, 1), 0.8), ((9.5, 1), 0.99), ((7.9, 1), 0.99)])
def test_a_view_that_is_poor_or_elsewhere_or_only_grazes_contradicts_nobody(robot, place_m, chance):
    robot.scan(WEST, place_m)
    (entry,) = robot.scan(SOUTH, chance=chance).entries
    assert (entry.state, entry.missed_by) == (State.LIKELY, ())


def test_an_empty_view_of_part_of_an_arc_contradicts_nobody(robot):
    robot.scan(WEST, (5, 0), sigma_m=(0.05, 3))
    assert robot.scan(SOUTH).entries[0].state == State.LIKELY


def test_a_well_known_person_whom_a_later_scan_misses_is_an_alarm_and_no_ghost(robot):
    robot.scan(WEST, (4, 1), (6, -1))
    robot.scan(WEST_AGAIN, (4, 1), (6, -1))
    first, second = robot.scan(SOUTH, (4, 1)).entries
    assert (first.id, first.state, first.urgency) == (2, State.LIKELY, Urgency.ALARM)
    assert "No sign of life" in first.remarks[0]
    assert second.urgency == Urgency.DOWN


def test_someone_whose_signs_of_life_stop_goes_to_the_top(robot):
    def people(second):
        silent = occupant(2, (6, 1), "sitting", age_s=second, unseen_s=max(0, second - 10))
        return [occupant(1, (3, 0), age_s=second), silent]

    first, _ = robot.watch(WEST, people, 40).entries
    assert (first.id, first.state, first.urgency) == (2, State.LIKELY, Urgency.ALARM)
    assert first.last_seen_s == robot.time_s - 29


def test_people_whom_the_radar_remembers_from_its_last_pose_are_not_placed_again(robot):
    robot.scan(WEST, (4, 1))
    robot.drive()
    snapshot = robot.watch(SOUTH, lambda s: [occupant(1, (4, 1), unseen_s=6 + s)], chance=0.5)
    assert places(snapshot) == [[4, 1]]


def test_a_walker_leaves_no_trail_across_lost_tracks_and_scans(robot):
    robot.watch(WEST, walker(1, WEST, (2, -2), (1, 0.5)), 6)
    robot.watch(WEST, lambda _: [], 2)
    robot.watch(WEST, walker(2, WEST, (9, 1), (-1, 0)), 6)
    robot.drive(20)
    (entry,) = robot.watch(SOUTH, walker(3, SOUTH, (7, -3), (0, 1)), 6).entries
    assert (entry.id, entry.state, entry.roaming) == (1, State.LIKELY, True)
    assert math.dist(entry.position_m[:2], (7, 2)) < 0.01


def test_a_walker_who_passes_a_casualty_does_not_carry_their_entry_off(robot):
    robot.scan(WEST, (5, 0))
    robot.drive()
    casualty, other = robot.watch(SOUTH, walker(1, SOUTH, (5, -1), (0, 1)), 6, chance=0.5).entries
    assert (casualty.position_m[:2].tolist(), casualty.seen_by, other.roaming) == (
        [5, 0],
        (1,),
        True,
    )


def test_someone_who_gets_up_and_lies_down_elsewhere_is_still_one_entry(robot):
    robot.scan(WEST, (4, -1))
    robot.drive()

    def people(second):
        place_m = 4, -1 + np.clip(second - 6, 0, 3)
        return [seen(1, SOUTH, place_m, age_s=second)]

    assert places(robot.watch(SOUTH, people, 20)) == [[4, 2]]


def test_two_radars_at_once_list_a_casualty_and_a_walker_once_each():
    search = BuildingSearch()
    for second in range(8):
        for name, pose in (("/west", WEST), ("/south", SOUTH)):
            people = *walker(1, pose, (3, -2), (0.6, 0.4))(second), seen(2, pose, (6, -1))
            search.observe(name, second, result(*people), pose)
    entries = search.snapshot(8).entries
    assert [(e.roaming, e.seen_by) for e in entries] == [(False, (1, 2)), (True, (1, 2))]


def test_a_new_track_at_a_silent_ones_place_is_the_same_person(robot):
    def people(second):
        old = occupant(1, (4, 0), age_s=second, unseen_s=max(0, second - 5))
        return [old, occupant(2, (4.1, 0.1), age_s=second - 7)] if second > 7 else [old]

    (entry,) = robot.watch(WEST, people, 40).entries
    assert (entry.id, entry.remarks) == (1, ())


def test_the_newest_sure_activity_wins_over_any_number_of_older_ones(robot):
    for pose in (WEST, WEST_AGAIN, Pose(0, -1, 0)):
        robot.scan(pose, (5, 1), activity="standing")
    assert robot.scan(SOUTH, (5, 1)).entries[0].activity == "lying"


def test_a_rate_that_climbs_has_its_trend_and_raises_an_alarm(robot):
    def people(second):
        return [occupant(1, (4, 0), age_s=second, breathing_rate_bpm=26 + second / 20)]

    (entry,) = robot.watch(WEST, people, 120).entries
    assert entry.breathing_trend_bpm_per_min == pytest.approx(3, abs=0.1)
    assert entry.remarks == ("Breathing fast",)


def test_a_possible_person_is_shown_until_another_view_clears_the_place(robot):
    possible = PossiblePerson(np.array([5, 1, 0.5]), np.eye(3), Whereabouts.IN_AREA)
    snapshot = robot.watch(WEST, lambda _: [], possible_people=(possible,))
    assert snapshot.possible_people_m.tolist() == [[5, 1]]
    assert len(robot.scan(WEST_AGAIN, chance=0.6).possible_people_m) == 1
    assert len(robot.scan(SOUTH).possible_people_m) == 0


@pytest.mark.parametrize("verdict", ["rescued", "false"])
def test_a_mark_never_hides_someone_whom_another_view_finds_there_later(robot, verdict):
    robot.scan(WEST, (4, 1))
    robot.search.mark(1, verdict)
    entries = robot.scan(SOUTH, (4, 1)).entries
    assert [(entry.id, entry.state) for entry in entries] == [(2, "likely"), (1, verdict)]


def test_a_ghost_marked_false_stays_so_from_the_same_viewpoint(robot):
    robot.scan(WEST, (4, 1))
    robot.search.mark(1, "false", "a fan")
    assert [(e.state, e.note) for e in robot.scan(WEST, (4, 1)).entries] == [("false", "a fan")]


def test_a_mark_follows_an_entry_that_turns_out_to_be_another(robot):
    robot.scan(WEST, (4, 1))
    robot.drive()
    assert len(robot.watch(SOUTH, lambda _: [seen(1, SOUTH, (5.3, 1))], 2).entries) == 2
    robot.search.mark(2, "confirmed")
    (entry,) = robot.watch(SOUTH, lambda _: [seen(1, SOUTH, (4.4, 1))], 20).entries
    assert (entry.id, entry.state, entry.seen_by) == (2, State.CONFIRMED, (1, 2))
    assert robot.search.mark(1, None, "conscious") == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [((9, "false"), "no entry 9"), ((1, "dead"), "none of"), ((1, "", "x" * 1001), "limit")],
)
def test_a_bad_mark_is_refused(robot, arguments, cause):
    robot.scan(WEST, (4, 1))
    with pytest.raises(InputError, match=cause):
        robot.search.mark(*arguments)


def test_a_jump_in_localisation_leaves_one_doubtful_entry_that_names_both_places(robot):
    def people(start):
        return lambda second: [occupant(1, (4, 1), age_s=start + second)]

    robot.watch(WEST, people(0))
    snapshot = robot.watch(Pose(0, 3, 0), people(10))
    (entry,) = snapshot.entries
    assert (entry.state, places(snapshot)) == (State.DOUBTFUL, [[4, 4]])
    assert "(4.0, 1.0)" in entry.remarks[0]
    assert "localisation jumped by 3.0 m" in snapshot.problems[0]
    assert snapshot.floor is None
    # Another view settles which of the two it was.
    (entry,) = robot.scan(SOUTH, (4, 1)).entries
    assert entry.state == State.LIKELY
    assert math.dist(entry.position_m[:2], (4, 1)) < 0.05


@pytest.mark.parametrize(("moving_s", "state"), [(2, State.LIKELY), (8, State.DOUBTFUL)])
def test_a_radar_that_is_carried_off_under_a_frozen_transform_is_not_believed(
    robot, moving_s, state
):
    robot.scan(WEST, chance=0.5)
    for _ in range(moving_s):
        robot.hear(Result(Status.SENSOR_MOVING), WEST)
    snapshot = robot.watch(WEST, lambda _: [occupant(1, (4, 1))])
    assert snapshot.entries[0].state == state
    assert bool(snapshot.problems) == (snapshot.covered_share == 0) == (state == State.DOUBTFUL)


def test_a_glitch_in_localisation_moves_nobody(robot):
    for pose, seconds in ((WEST, 6), (Pose(7, 7, 1), 2), (WEST, 2)):
        snapshot = robot.watch(pose, lambda _: [occupant(1, (4, 1))], seconds)
        assert places(snapshot) == [[4, 1]]
    assert (snapshot.entries[0].state, snapshot.problems) == (State.LIKELY, ())


def test_a_robot_that_drives_unnoticed_places_nobody_on_the_way(robot):
    for step in range(10):
        snapshot = robot.hear(result(occupant(1, (4, 1))), Pose(0, step / 2, 0))
    assert (snapshot.entries, snapshot.floor) == ((), None)


@pytest.mark.parametrize(
    ("heard", "pose", "cause"),
    [
        (result(occupant(1, (math.nan, 1))), WEST, "NaN"),
        (result(occupant(1, (2, 1), breathing_rate_bpm=math.inf)), WEST, "infinity"),
        (result(occupant(1, (2, 1), covariance_m2=-np.eye(3))), WEST, "covariance"),
        (result(occupant(1, (2, 1)), occupant(1, (3, 1))), WEST, "one id"),
        (result(occupant(1, (2, 1)), simulated=True), WEST, "never join a real search"),
        (result(occupant(1, (2, 1))), InputError("there is no transform"), "no transform"),
        (result(occupant(1, (2, 1))), Pose(4e5, 5e6, 0), "limit"),
        (result(occupant(1, (2, 1))), Pose(0, 0, 0, 3), "storey"),
        (Result(Status.NO_DATA, ("unplugged",)), WEST, "unplugged"),
    ],
)
def test_what_cannot_be_placed_says_why_and_changes_nothing(robot, heard, pose, cause):
    robot.scan(WEST, (4, 1))
    robot.drive()
    for _ in range(4):
        snapshot = robot.hear(heard, pose)
    assert (places(snapshot), len(snapshot.scans)) == ([[4, 1]], 1)
    assert cause in snapshot.problems[0]


def test_a_radar_that_falls_silent_is_reported(robot):
    robot.scan(WEST, (4, 1))
    snapshot = robot.search.snapshot(robot.time_s + 6)
    assert snapshot.radars[0].status == Status.NO_DATA
    assert "nothing is arriving" in snapshot.problems[0]


@pytest.mark.parametrize("seed", (0, 3))
def test_a_jumble_of_tracks_poses_and_marks_loses_no_sighting_and_no_mark(seed):
    rng, search = np.random.default_rng(seed), BuildingSearch()
    poses, marked = {"/one": WEST, "/two": SOUTH}, set()
    for second in range(70):
        for name in poses:
            if rng.random() < 0.08:
                poses[name] = Pose(*rng.normal(0, 2, 2), rng.normal())
            people = [
                seen(
                    id,
                    poses[name],
                    rng.normal((4, id / 2), rng.choice([0.05, 1])),
                    sigma_m=rng.choice([(0, 0), (0.1, 0.1), (0.05, 3)]),
                    unseen_s=rng.choice([0, 0, 0, 30]),
                    age_s=second % 40,
                )
                for id in np.flatnonzero(rng.random(4) < 0.7).tolist()
            ]
            status = rng.choice(list(Status), p=[0.8, 0.1, 0.05, 0.03, 0.02])
            search.observe(name, second, result(*people, status=Status(status)), poses[name])
        ids = [entry.id for entry in search.snapshot(second).entries]
        assert sorted(ids) == sorted({each.entry_id for each in search.store.sightings.values()})
        assert marked <= set(ids)
        if ids and rng.random() < 0.1:
            marked.add(search.mark(int(rng.choice(ids)), str(rng.choice(["confirmed", "false"]))))
    assert np.isfinite([entry.position_m for entry in search.snapshot(70).entries]).all()


def test_a_walker_whose_two_tracks_take_turns_is_one_entry(robot):
    def people(second):
        return walker(1 + (6 <= second < 12), WEST, (1, 0), (0.5, 0))(second)

    assert [entry.state for entry in robot.watch(WEST, people, 18).entries] == [State.LIKELY]


@pytest.mark.parametrize(("behind_s", "state"), [(5, State.DOUBTFUL), (15, State.LIKELY)])
def test_a_walker_behind_another_takes_longer_to_tell_from_a_ghost(robot, behind_s, state):
    def people(second):
        behind = walker(2, WEST, (6, 2), (0.2, 0))(second)
        return walker(1, WEST, (1, -1), (0.2, 0))(second) + behind * (second <= behind_s)

    front, behind = robot.watch(WEST, people, 18).entries
    assert (front.state, behind.state) == (State.LIKELY, state)


def test_a_ghost_that_is_glimpsed_first_does_not_keep_a_walker_from_their_entry(robot):
    robot.watch(WEST, walker(1, WEST, (2, -2), (0.5, 0)), 8)
    robot.drive(20)

    def people(second):
        ghost = walker(2, SOUTH, (5, -2), (0.5, 0))(second)
        return walker(1, SOUTH, (3, 3), (0, -0.5))(second) + ghost * (second <= 2)

    entries = robot.watch(SOUTH, people, 10).entries
    assert [entry.id for entry in entries if entry.is_person] == [1]


@pytest.mark.parametrize(("rate_bpm", "state"), [(None, State.DOUBTFUL), (14, State.LIKELY)])
def test_two_views_against_two_are_settled_by_a_breath(robot, rate_bpm, state):
    robot.scan(WEST, (5, 1), breathing_rate_bpm=rate_bpm)
    robot.scan(SOUTH)
    robot.scan(Pose(6, -5, math.pi / 2))
    (entry,) = robot.scan(WEST_AGAIN, (5, 1)).entries
    assert (entry.state, entry.seen_by, entry.missed_by) == (state, (1, 4), (2, 3))


def test_a_walkers_flickering_ghosts_share_one_doubtful_entry(robot):
    def people(second):
        ghost = occupant(second + 2, (3 + second / 3, 2.8), "walking")
        return walker(1, WEST, (1, -1), (0.4, 0))(second) + [ghost] * (second % 4 == 3)

    real, ghost = robot.watch(WEST, people, 22).entries
    assert (real.state, ghost.state, real.position_m[1]) == (State.LIKELY, State.DOUBTFUL, -1)


def test_people_who_stand_and_only_seem_to_walk_for_a_moment_stay_where_they_are(robot):
    for pose, place_m in ((WEST, (9.5, 1)), (SOUTH, (4, 4))):

        def people(second, pose=pose, place_m=place_m):
            activity = "walking" if second < 3 else "standing"
            return [seen(1, pose, place_m, activity=activity, age_s=second)]

        robot.drive()
        snapshot = robot.watch(pose, people, 15)
    assert places(snapshot) == [[9.5, 1], [4, 4]]
    assert not any(entry.roaming for entry in snapshot.entries)


def test_a_glimpse_does_not_overrule_a_well_seen_activity(robot):
    robot.scan(WEST, (5, 1), activity="sitting")
    robot.drive()
    (entry,) = robot.watch(SOUTH, lambda _: [seen(1, SOUTH, (5, 1))], 3).entries
    assert (entry.activity, entry.seen_by) == ("sitting", (1, 2))
