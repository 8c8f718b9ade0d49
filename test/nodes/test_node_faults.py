"""Someone is in the room throughout, so `ok` with nobody is always wrong."""

import signal
import sys

import pytest
from support import is_watching, person, radar_with, scene

from twmhar_ros import msg
from twmhar_ros.nodes.client import OccupantClient

SLOW_INFERENCE = """
import time
from twmhar_ros.process import use_one_thread
use_one_thread()
from twmhar_ros.nodes.main import main
from twmhar_ros.occupants.perception import Perception
push = Perception.push
Perception.push = lambda *arguments: time.sleep(0.09) or push(*arguments)
main("rhacnet_inference")
"""


@pytest.fixture
def results(system):
    results = system.collect(msg.OccupantArray, "occupants")
    yield results
    assert all(each.occupants for each in results if each.status == "ok")


@pytest.fixture
def scenario(tmp_path):
    (tmp_path / "scene.yaml").write_text(scene(person("waving", 4, 1)).scenario.to_yaml())
    return tmp_path / "scene.yaml"


def wait_for_result(system, results, condition=is_watching):
    first = len(results)
    system.wait(lambda: any(map(condition, results[first:])))


def test_nodes_may_start_in_any_order_die_stall_and_change_radar(system, results, scenario):
    def start(program, **parameters):
        processes[program] = system.start(
            program, scenario=scenario, start_timeout_s=0, **parameters
        )

    processes, client = {}, OccupantClient(system.node)
    for program in ("radar_driver", "rhacnet_inference", "heatmap_imaging"):
        start(program)
        system.wait(lambda program=program: program in system.node.get_node_names())
    wait_for_result(system, results)
    for program in list(processes):
        processes[program].kill()
        system.wait(lambda: client.latest.status == "no_data")
        start(program)
        wait_for_result(system, results)

    # The source stops and resumes, and so does a node that reads heatmaps.
    frames = system.collect(msg.RadarFrame, "radar/frames")
    processes["rhacnet_inference"].send_signal(signal.SIGSTOP)
    system.wait(lambda: len(frames) > 50)
    processes["radar_driver"].send_signal(signal.SIGSTOP)
    processes["rhacnet_inference"].send_signal(signal.SIGCONT)
    wait_for_result(system, results, lambda each: each.status == "no_data")
    processes["radar_driver"].send_signal(signal.SIGCONT)
    wait_for_result(system, results)

    other = scenario.with_name("radar.yaml")
    other.write_text(
        radar_with(sweep={"samples": 96}, area={"x_m": (0.5, 8), "y_m": (-4, 3)}).to_yaml()
    )
    processes["radar_driver"].kill()
    start("radar_driver", radar_file=other)
    system.wait(lambda: [each.activity for each in results[-1].occupants] == ["unknown"])


def test_a_stalled_subscriber_holds_nobody_up(system, results, scenario):
    system.start("composed", scenario=scenario)
    view = system.start("view")
    system.wait(lambda: system.node.count_subscribers(f"{system.namespace}/occupants") == 2)
    wait_for_result(system, results)
    view.send_signal(signal.SIGSTOP)
    first = len(results)
    system.wait(lambda: len(results) > first + 100)
    view.kill()
    assert all(map(is_watching, results[first:]))


def test_slow_inference_takes_every_fourth_frame_and_stays_fresh(system, results, scenario):
    frames = system.collect(msg.RadarFrame, "radar/frames")
    system.run(
        sys.executable, "-c", SLOW_INFERENCE, "--ros-args", "-r", f"__ns:={system.namespace}"
    )
    system.start("heatmap_imaging")
    system.start("radar_driver", scenario=scenario)
    wait_for_result(system, results)
    system.wait(lambda: results[-1].sequence > 80)
    assert {(each.sequence + 1) % 4 for each in results[-8:]} == {0}
    assert [each.id for each in results[-1].occupants] == [1]
    # A full queue would keep results ten frames behind for ever.
    system.wait(lambda: frames[-1].sequence - results[-1].sequence <= 3, 10)
