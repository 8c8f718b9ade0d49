"""Nodes run as separate processes over real DDS, each test in a namespace of its own."""

import importlib.util
import itertools
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

os.environ.setdefault("ROS_DOMAIN_ID", str(20 + os.getpid() % 50))
NUMBERS = itertools.count()


def pytest_pycollect_makemodule(module_path, parent):
    if not importlib.util.find_spec("rclpy"):
        return _Skipped.from_parent(parent, path=module_path)


class _Skipped(pytest.Module):
    def collect(self):
        pytest.skip("there is no ROS here", allow_module_level=True)


class System:
    def __init__(self, node, folder):
        self.node, self.namespace, self._folder, self.processes = (
            node,
            node.get_namespace(),
            folder,
            [],
        )

    def run(self, *command):
        log = self._folder / f"{len(self.processes)}.log"
        with open(log, "w") as file:
            process = subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        process.log = log.read_text
        self.processes.append(process)
        return process

    def start(self, program, namespace=None, **parameters):
        from ament_index_python import get_package_prefix

        path = Path(get_package_prefix("twmhar_ros")) / "lib/twmhar_ros" / program
        settings = [
            part for name, value in parameters.items() for part in ("-p", f"{name}:={value}")
        ]
        return self.run(path, "--ros-args", "-r", f"__ns:={namespace or self.namespace}", *settings)

    def collect(self, kind, topic):
        messages = []
        self.node.create_subscription(kind, topic, messages.append, 200)
        return messages

    def wait(self, condition, timeout_s=60):
        import rclpy

        deadline_s = time.monotonic() + timeout_s
        while not (outcome := condition()):
            assert time.monotonic() < deadline_s, "\n".join(
                process.log()[-2000:] for process in self.processes
            )
            rclpy.spin_once(self.node, timeout_sec=0.05)
        return outcome

    def call(self, kind, name, request):
        client = self.node.create_client(kind, name)
        self.wait(client.service_is_ready)
        reply = client.call_async(request)
        self.wait(reply.done)
        return reply.result()


@pytest.fixture
def system(tmp_path, monkeypatch):
    import rclpy

    from twmhar_ros.nodes.main import use_quick_discovery

    # For logs, and notes of dropped backgrounds.
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    # Otherwise the nodes may find each other, and start a recording, before they find the test.
    use_quick_discovery()
    rclpy.init()
    system = System(
        rclpy.create_node("test", namespace=f"test_{os.getpid()}_{next(NUMBERS)}"), tmp_path
    )
    yield system
    for process in system.processes:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGINT)
    for process in system.processes:
        process.wait(30)
    system.node.destroy_node()
    rclpy.shutdown()


@pytest.fixture(scope="session")
def recording(tmp_path_factory):
    from support import person, scene

    from twmhar_ros.simulation.export import write_simulation

    folder = tmp_path_factory.mktemp("recordings") / "room"
    simulator = scene(person("walking", 4, 1), person("lying", 8, -1), duration_s=4)
    write_simulation(folder, simulator, simulator)
    return folder
