"""Joined coverage, and the next pose."""

import math

import numpy as np
import pytest
from PIL import Image
from search_scenes import SOUTH, WEST, WEST_AGAIN, Robot, coverage

from twmhar_ros.search.building import BuildingSearch
from twmhar_ros.search.floor import CELL_M, UNSEEN, cell_centres_m, is_inside
from twmhar_ros.search.poses import Pose
from twmhar_ros.search.records import chances_in
from twmhar_ros.search.robot_map import FREE, UNKNOWN, WALL, RobotMap
from twmhar_ros.search.settings import SearchSettings


def percent_at(snapshot, *places_m):
    return snapshot.floor.at(snapshot.floor.percent, np.array(places_m), UNSEEN).tolist()


def test_a_turned_scan_covers_its_own_sixty_square_metres():
    pose = Pose(3.1, -7.2, 0.6)
    snapshot = Robot(BuildingSearch()).scan(pose)
    assert (snapshot.floor.percent == 99).sum() * CELL_M**2 == pytest.approx(60, abs=0.5)
    assert percent_at(snapshot, *pose.to_map([(10, 2.6), (10, 3.4), (-1, 0)])) == [99, -1, -1]


def test_poor_scans_never_add_up_to_covered_and_the_share_is_of_the_stated_area():
    robot = Robot(BuildingSearch(settings=SearchSettings(area_m=(0.5, 10.5, -3, 9))))
    robot.scan(SOUTH, chance=0.9)
    snapshot = robot.scan(WEST_AGAIN, chance=0.9)
    assert (percent_at(snapshot, (5, 1)), snapshot.covered_share) == ([90], 0)
    assert robot.scan(WEST, chance=0.95).covered_share == 0.5


def test_the_next_pose_settles_a_doubt_and_then_the_search_is_finished():
    robot = Robot(BuildingSearch(settings=SearchSettings(area_m=(0.5, 10.5, -3, 3))))
    robot.scan(WEST, (6, 1))
    proposal = robot.scan(SOUTH).proposal
    assert proposal.reason == "to settle entry 1"
    assert chances_in(coverage(), proposal.pose.from_map((6, 1))) > 0.95
    assert robot.scan(proposal.pose).proposal is None


def building(origin):
    """A hall of 18 x 14 m, mapped from the yard around it. A fence shuts off its far side."""
    places_m = cell_centres_m(np.zeros(2), (520, 440), 0.05)
    cells = np.where(is_inside((3.8, 22.2, 3.8, 18.2), places_m), WALL, FREE)
    cells[is_inside((21, 21.2, 0, 22), places_m)] = WALL
    cells[is_inside((4, 22, 4, 18), places_m)] = UNKNOWN
    return RobotMap(origin, 0.05, cells)


@pytest.mark.parametrize("origin", [Pose(-3.7, -8, 0), Pose(40, 7, 2.2)])
def test_a_robot_that_follows_the_proposals_covers_a_hall_from_walls_that_it_can_reach(origin):
    robot = Robot(BuildingSearch())
    robot.search.robot_map = building(origin)
    pose = Pose(*origin.to_map((3.7, 8)), origin.yaw_rad)
    for _ in range(12):
        snapshot = robot.scan(pose)
        if not snapshot.proposal:
            break
        pose = snapshot.proposal.pose
        here_m, ahead_m = origin.from_map(pose.to_map([(0, 0), (0.25, 0)]))
        assert not is_inside((3.8, 26, 3.8, 18.2), here_m)
        assert is_inside((3.8, 22.2, 3.8, 18.2), ahead_m) or 21 <= ahead_m[0] <= 21.3
        assert abs(math.sin(2 * origin.turn_rad(pose))) < 0.1  # square to a wall
    assert snapshot.proposal is None
    hall_m = origin.to_map(cell_centres_m(np.array([4.5, 4.5]), (34, 26), 0.5)).reshape(-1, 2)
    assert np.mean(np.equal(percent_at(snapshot, *hall_m), 99)) > 0.98


def test_a_saved_map_has_its_top_row_furthest_in_y(tmp_path):
    grey = np.full((20, 30), 205, np.uint8)
    grey[0], grey[-5:] = 0, 254
    Image.fromarray(grey).save(tmp_path / "map.pgm")
    (tmp_path / "map.yaml").write_text(
        "image: map.pgm\nmode: trinary\nresolution: 0.1\norigin: [-1, 2, 0]\nnegate: 0\n"
        "occupied_thresh: 0.65\nfree_thresh: 0.25\n"
    )
    robot_map = RobotMap.load(tmp_path / "map.yaml")
    assert robot_map.cells.shape == (30, 20)
    assert robot_map.cells[0, [0, 10, 19]].tolist() == [FREE, UNKNOWN, WALL]
