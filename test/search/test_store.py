"""Nothing that a search has shown is lost."""

import contextlib
import os
import signal
import sqlite3
import subprocess
import sys

import pytest
from search_scenes import SOUTH, WEST, Robot, occupant, places, result
from support import ROOT

from twmhar_ros.display.search_documents import list_document
from twmhar_ros.errors import InputError
from twmhar_ros.search.building import BuildingSearch
from twmhar_ros.search.lists import Lists
from twmhar_ros.search.settings import SearchSettings
from twmhar_ros.search.store import Store

KILLED = """
import os, pathlib, sys
from search_scenes import *
from twmhar_ros.search.building import BuildingSearch
from twmhar_ros.search.store import Store

robot = Robot(BuildingSearch(Store(pathlib.Path(sys.argv[1]))))
robot.scan(WEST, (4, 1), (7, -1))
robot.search.mark(2, "confirmed", "trapped by the leg")
os.kill(os.getpid(), 9)
"""


def test_after_a_kill_the_search_goes_on_with_its_ids_marks_and_coverage(tmp_path):
    path = tmp_path / "search.sqlite"
    environment = os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{ROOT / 'test'}"}
    killed = subprocess.run([sys.executable, "-c", KILLED, path], env=environment)
    assert killed.returncode == -signal.SIGKILL
    robot = Robot(BuildingSearch(Store(path)))
    robot.time_s += 100
    assert robot.search.snapshot(0).covered_share == 1
    entries = robot.scan(SOUTH, (3, 4), (7, -1), (4, 1)).entries
    assert [(e.id, e.seen_by, e.note) for e in entries] == [
        (1, (1, 2), ""),
        (2, (1, 2), "trapped by the leg"),
        (3, (2,), ""),
    ]


def test_a_stored_search_reads_back_as_it_was(tmp_path):
    robot = Robot(BuildingSearch(Store(tmp_path / "search.sqlite")))
    robot.scan(WEST, (4, 1), (7, -1), breathing_rate_bpm=14.0, breath_trace=(0.0, 1.0))
    before = robot.scan(SOUTH, (4.2, 1))
    robot.search.store.close()
    after = BuildingSearch(Store(tmp_path / "search.sqlite")).snapshot(robot.time_s)
    assert list_document(after) | {"next_pose": 0} == list_document(before) | {"next_pose": 0}
    assert (after.floor.percent == before.floor.percent).all()


def test_a_full_disk_is_reported_and_the_list_is_saved_once_there_is_room(tmp_path):
    store = Store(tmp_path / "search.sqlite")
    robot = Robot(BuildingSearch(store))
    store._database.execute("PRAGMA max_page_count = 1")
    snapshot = robot.scan(WEST, (4, 1))
    assert places(snapshot) == [[4, 1]]
    assert "not being saved" in snapshot.problems[0]
    with pytest.raises(InputError, match="full"):
        robot.search.mark(1, "rescued")
    store._database.execute("PRAGMA max_page_count = 100000")
    assert robot.search.snapshot(robot.time_s).problems == ()
    store.close()
    assert places(BuildingSearch(Store(store.path)).snapshot(0)) == [[4, 1]]


def test_two_searches_never_share_a_file(tmp_path):
    with contextlib.closing(Store(tmp_path / "a.sqlite")), pytest.raises(InputError, match="using"):
        Store(tmp_path / "a.sqlite")


def test_a_file_that_is_no_search_is_refused_and_left_alone(tmp_path):
    (tmp_path / "text").write_text("not a database, and long enough to have a header " * 3)
    with contextlib.closing(sqlite3.connect(tmp_path / "bag")) as database:
        database.execute("CREATE TABLE messages (id)")
    for path in (tmp_path / "text", tmp_path / "bag"):
        before = path.read_bytes()
        with pytest.raises(InputError, match="not a"):
            Store(path)
        assert path.read_bytes() == before


def hear(lists, radar, seconds, **kind):
    heard = result(occupant(1, (4 if kind else 8, 1)), **kind)
    for time_s in seconds:
        lists.for_result(heard).observe(radar, time_s, heard, WEST)
    return lists.current.snapshot(time_s)


def test_simulated_people_have_a_list_of_their_own_until_a_real_radar_is_heard(tmp_path):
    lists = Lists(tmp_path / "search.sqlite", "map", SearchSettings())
    snapshot = hear(lists, "/sim", range(5), simulated=True)
    assert (snapshot.simulated, places(snapshot)) == (True, [[4, 1]])
    hear(lists, "/real", range(5, 10))
    lists.close()
    lists = Lists(tmp_path / "search.sqlite", "map", SearchSettings())
    snapshot = hear(lists, "/sim", range(10, 15), simulated=True)
    assert (snapshot.simulated, places(snapshot)) == (False, [[8, 1]])
    assert "never join a real search" in snapshot.problems[0]


def test_an_old_list_is_announced_and_starting_afresh_keeps_it(tmp_path):
    lists = Lists(tmp_path / "search.sqlite", "map", SearchSettings())
    hear(lists, "/real", range(5))
    lists.close()
    with pytest.raises(InputError, match="in the frame map"):
        Lists(tmp_path / "search.sqlite", "odom", SearchSettings())
    lists = Lists(tmp_path / "search.sqlite", "map", SearchSettings())
    token = lists.token
    assert "resumed after 24.0 h" in lists.problems(86_400)[0]
    kept = lists.start_afresh()
    assert (lists.current.snapshot(0).entries, lists.problems(86_401)) == ((), [])
    assert lists.token == token
    assert places(BuildingSearch(Store(kept)).snapshot(0)) == [[8, 1]]
