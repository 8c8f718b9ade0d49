"""The whole system. `ros2 launch twmhar_ros system.launch.py --show-args` lists the arguments."""

import posixpath
import shlex
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription
from twmhar_ros.nodes.main import BAD_SET_UP, use_quick_discovery

CONFIG = Path(get_package_share_directory("twmhar_ros")) / "config"
# An argument left empty leaves its parameter to the parameter file.
TEXTS = {
    "source": ("source", "simulator (the default), a plug-in's name, or a recording's path"),
    "radar": ("radar_file", "A radar.yaml to use in place of the source's own"),
    "scenario": ("scenario", "The simulator's scenario file"),
    "weights": ("weights", "A weights file, in place of the shipped one"),
    "frame_id": ("frame_id", "The radar's frame; radar by default"),
    "natnet": ("natnet_server", "The address of OptiTrack's Motive; starts mocap_sync too"),
    "alignment": ("alignment_file", "From twmhar align, for mocap_sync"),
}
OTHERS = {
    "source_options": "Settings of a live source, such as 'address=A order=iiqq'",
    "record": "Record raw frames, the description, backgrounds and mocap into this new bag",
    "bag": "Play this bag in place of the driver",
    "bag_options": "For ros2 bag play, such as '--loop --rate 2'",
}
RECORDED = ("radar/frames", "radar/info", "radar/background", "mocap/skeletons", "labels", "odom")
SWITCHES = {
    "rviz": "Start RViz",
    "mocap": "Start mocap_sync; the simulator then publishes its skeletons",
    "composed": "Run the nodes in one process",
    "use_sim_time": "Follow /clock",
}


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value="", description=text)
                for name, (_, text) in TEXTS.items()
            ),
            *(
                DeclareLaunchArgument(
                    name,
                    default_value="false",
                    description=text,
                    choices=["true", "false", "True", "False"],
                )
                for name, text in SWITCHES.items()
            ),
            DeclareLaunchArgument(
                "namespace", default_value="", description="Moves every node and topic"
            ),
            DeclareLaunchArgument(
                "params_file", default_value=str(CONFIG / "system.yaml"), description="Parameters"
            ),
            *(
                DeclareLaunchArgument(name, default_value="", description=text)
                for name, text in OTHERS.items()
            ),
            OpaqueFunction(function=start),
        ]
    )


def start(context: LaunchContext) -> list[Any]:
    # The recorder and the player must be found as soon as the nodes are.
    use_quick_discovery()
    given = context.launch_configurations
    on = {name: given[name].lower() == "true" for name in SWITCHES}
    params_file = Path(given["params_file"]).expanduser()
    if not params_file.is_file():
        # launch_ros only warns, and the system would then run on the simulator.
        raise FileNotFoundError(f"params_file: {params_file} does not exist")
    overrides: dict[str, Any] = {
        parameter: ParameterValue(given[name], value_type=str)
        for name, (parameter, _) in TEXTS.items()
        if given[name]
    }
    overrides |= {
        parameter: True
        for name, parameter in (("use_sim_time",) * 2, ("mocap", "publish_mocap"))
        if on[name]
    }
    if given["natnet"]:
        overrides["publish_mocap"] = False
    if given["source_options"]:
        overrides["source_options"] = shlex.split(given["source_options"])
    if given["bag"] and (given["source"] or given["radar"] or given["scenario"]):
        raise ValueError("bag:= replaces the driver, so source, radar and scenario cannot be given")
    programs = [
        "rhacnet_inference",
        "heatmap_imaging",
        *["mocap_sync"] * (on["mocap"] or bool(given["natnet"])),
        *["radar_driver"] * (not given["bag"]),
    ]
    processes = (
        [("composed", programs)] if on["composed"] else [(program, []) for program in programs]
    )
    # Always a process of its own, since connecting blocks.
    processes += [("natnet_client", [])] * bool(given["natnet"])
    actions = [
        Node(
            package="twmhar_ros",
            executable=executable,
            arguments=arguments,
            namespace=given["namespace"] or None,
            parameters=[params_file, *[overrides] * bool(overrides)],
            output="screen",
            respawn=True,
            respawn_delay=1.0,
            on_exit=stop_if_set_up_is_bad,
        )
        for executable, arguments in processes
    ]
    if on["rviz"]:
        frame = ["-f", given["frame_id"]] * bool(given["frame_id"])
        actions.append(
            Node(
                package="rviz2",
                executable="rviz2",
                arguments=["-d", str(CONFIG / "system.rviz"), *frame],
                namespace=given["namespace"] or None,
                parameters=[{"use_sim_time": on["use_sim_time"]}],
            )
        )
    return actions + recorder(given) + player(given, on["use_sim_time"])


def topic(given: dict[str, str], name: str) -> str:
    return posixpath.join("/", given["namespace"], name)


def recorder(given: dict[str, str]) -> list[ExecuteProcess]:
    if not given["record"]:
        return []
    path = Path(given["record"]).expanduser()
    if path.exists():
        raise FileExistsError(f"record: {path} exists already")
    # Uncached sqlite3 with a write-ahead log keeps every message if the recorder is killed.
    safe = [
        "--storage",
        "sqlite3",
        "--storage-preset-profile",
        "resilient",
        "--max-cache-size",
        "0",
    ]
    topics = [topic(given, name) for name in RECORDED]
    command = ["ros2", "bag", "record", "--output", str(path), *safe, "--topics", *topics]
    return [ExecuteProcess(cmd=command, name="record", output="screen")]


def player(given: dict[str, str], with_clock: bool) -> list[ExecuteProcess]:
    if not given["bag"]:
        return []
    path = Path(given["bag"]).expanduser()
    if not path.exists():
        raise FileNotFoundError(f"bag: {path} does not exist")
    # The delay lets the player's topics be discovered, or the first frames would be lost.
    command = ["ros2", "bag", "play", str(path), "--delay", "1"]
    command += ["--clock", "200"] * with_clock + shlex.split(given["bag_options"])
    play = ExecuteProcess(cmd=command, name="play", output="screen")
    # The player starts once the nodes listen, so that they miss none of the bag.
    wait = Node(
        package="twmhar_ros",
        executable="wait_for_system",
        namespace=given["namespace"] or None,
        on_exit=lambda event, _: None if event.returncode else play,
    )
    return [wait]


def stop_if_set_up_is_bad(event: Any, _: LaunchContext) -> Shutdown | None:
    return (
        Shutdown(reason="a node cannot start as it is set up")
        if event.returncode == BAD_SET_UP
        else None
    )
