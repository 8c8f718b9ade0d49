"""The whole system. `ros2 launch twmhar_ros system.launch.py --show-args` lists the arguments."""

import posixpath
import shlex
import uuid
from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory, get_packages_with_prefixes
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    OpaqueFunction,
)
from launch.logging import get_logger
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchContext, LaunchDescription
from twmhar_ros.errors import InputError
from twmhar_ros.nodes.launching import own_arguments
from twmhar_ros.nodes.main import BAD_SET_UP, use_quick_discovery
from twmhar_ros.nodes.parameter_file import check_parameter_file

CONFIG = Path(get_package_share_directory("twmhar_ros")) / "config"
# An argument left empty leaves its parameter to the parameter file.
TEXTS = {
    "source": ("source", "simulator (the default), a plug-in's name, or a recording's path"),
    "radar": ("radar_file", "A radar.yaml to use in place of the source's own"),
    "scenario": ("scenario", "The simulator's scenario file"),
    "weights": ("weights", "A weights file, in place of the shipped one"),
    "frame_id": ("frame_id", "The radar's frame; radar by default"),
    "mount_frame": ("mount_frame", "Publish the radar's transform from this frame of the robot"),
    "mount_xyz": ("mount_xyz_m", "The radar's origin in that frame, such as '0.4 0 -0.15'"),
    "mount_rpy_deg": ("mount_rpy_deg", "Its roll, pitch and yaw, such as '0 0 90'"),
    "map_frame": ("map_frame", "For search: the fixed frame of its list; map by default"),
    "database": ("database", "For search: where its list is kept"),
    "page_host": ("page_host", "For search: where its page listens; loopback by default"),
    "natnet": ("natnet_server", "The address of OptiTrack's Motive; starts mocap_sync too"),
    "alignment": ("alignment_file", "From twmhar align, for mocap_sync"),
    "bag": ("replayed_bag", "Play this bag in place of the driver"),
}
OTHERS = {
    "namespace": ("", "Moves every node and topic"),
    "params_file": (str(CONFIG / "system.yaml"), "Parameters"),
    "source_options": ("", "Settings of a live source, such as 'address=A order=iiqq'"),
    "odom": ("", "The robot's odometry topic; odom in the namespace by default"),
    "record": ("", "Record all that a replay or a survey needs into this new bag"),
    "bag_options": ("", "For ros2 bag play, such as '--loop --rate 2'"),
}
SWITCHES = {
    "rviz": "Start RViz",
    "search": "Start the search node, which keeps one list of people on the map",
    "mocap": "Start mocap_sync; the simulator then publishes its skeletons",
    "composed": "Run the nodes in one process",
    "use_sim_time": "Follow /clock",
}
ARGUMENTS = {
    **{name: ("", text) for name, (_, text) in TEXTS.items()},
    **OTHERS,
    **{name: ("false", f"{text}: true or false") for name, text in SWITCHES.items()},
}
DRIVERS_OWN = ("source", "radar", "scenario", "mount_frame")
RECORDED = (
    *("radar/frames", "radar/info", "radar/background", "radar/movement", "radar/masked_zones"),
    *("mocap/skeletons", "labels", "odom", "/tf", "/tf_static", "tf", "tf_static"),
)


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=text)
        for name, (default, text) in ARGUMENTS.items()
    ]
    # In a group, so that our defaults reach no other launch file.
    return LaunchDescription([GroupAction(declarations), OpaqueFunction(function=start)])


class Launch:
    """One use of this file: its arguments, and where its nodes and topics are."""

    def __init__(self, context: LaunchContext) -> None:
        defaults = {name: default for name, (default, _) in ARGUMENTS.items()}
        self.given, self.parents = own_arguments(context, defaults, inherited=["use_sim_time"])
        for name in SWITCHES:
            if self.given[name].lower() not in ("true", "false"):
                raise InputError(f"{name}:= is true or false, not {self.given[name]!r}")
        self.on = {name: self.given[name].lower() == "true" for name in SWITCHES}
        pushed = context.launch_configurations
        self.namespace = posixpath.join(
            "/", pushed.get("ros_namespace") or "", self.given["namespace"]
        )
        self.remappings = [("odom", self.given["odom"])] if self.given["odom"] else []
        # As in a node, the first rule that matches wins.
        self._remapped: dict[str, str] = {}
        for rule in (*pushed.get("ros_remaps", ()), *self.remappings):
            old, new = (
                self.name(perform_substitutions(context, normalize_to_list_of_substitutions(each)))
                for each in rule
            )
            self._remapped.setdefault(old, new)

    def name(self, name: str) -> str:
        return posixpath.join(self.namespace, name)

    def topic(self, name: str) -> str:
        return self._remapped.get(self.name(name), self.name(name))

    def node(self, executable: str, package: str = "twmhar_ros", **options: Any) -> Node:
        return Node(
            package=package,
            executable=executable,
            namespace=self.namespace,
            remappings=self.remappings,
            **options,
        )


def start(context: LaunchContext) -> list[Any]:
    """Checks everything before it starts anything."""
    # The recorder and the player must be found as soon as the nodes are.
    use_quick_discovery()
    launch = Launch(context)
    return [*nodes(launch), *rviz(launch), *recorder(launch), *player(launch)]


def nodes(launch: Launch) -> list[Node]:
    given, on = launch.given, launch.on
    if given["bag"] and any(given[name] for name in DRIVERS_OWN):
        raise InputError(f"bag:= replaces the driver, so {', '.join(DRIVERS_OWN)} cannot be given")
    programs = [
        "rhacnet_inference",
        "heatmap_imaging",
        *["mocap_sync"] * (on["mocap"] or bool(given["natnet"])),
        *["radar_driver"] * (not given["bag"]),
    ]
    # These are always processes of their own: connecting blocks, and a search outlives a radar.
    apart = ["natnet_client"] * bool(given["natnet"]) + ["search"] * on["search"]
    params_file = Path(given["params_file"]).expanduser()
    has_source = given["source"] or given["bag"]
    check_parameter_file(
        params_file,
        [launch.name(program) for program in programs + apart],
        None if has_source else launch.name("radar_driver"),
    )
    lost = [name for name in ("source", "bag") if launch.parents.get(name)]
    if lost and not has_source and params_file == CONFIG / "system.yaml":
        raise InputError(
            f"the including file has {lost[0]}:={launch.parents[lost[0]]} and does not pass it "
            "on, so this would run the simulator; pass it, or source:=simulator"
        )
    processes = [("composed", programs)] if on["composed"] else [(each, []) for each in programs]
    parameters = [params_file, overrides(launch)]
    return [
        launch.node(
            executable,
            arguments=arguments,
            parameters=parameters,
            output="screen",
            respawn=True,
            respawn_delay=1.0,
            on_exit=stop_if_set_up_is_bad,
        )
        for executable, arguments in processes + [(each, []) for each in apart]
    ]


def overrides(launch: Launch) -> dict[str, Any]:
    given = launch.given
    texts = {parameter: given[name] for name, (parameter, _) in TEXTS.items() if given[name]}
    texts["run_id"] = uuid.uuid4().hex
    values: dict[str, Any] = {
        parameter: ParameterValue(text, value_type=str) for parameter, text in texts.items()
    }
    if launch.on["use_sim_time"]:
        values["use_sim_time"] = True
    if launch.on["mocap"] or given["natnet"]:
        values["publish_mocap"] = not given["natnet"]
    if given["source_options"]:
        values["source_options"] = shlex.split(given["source_options"])
    return values


def rviz(launch: Launch) -> list[Node]:
    if not launch.on["rviz"]:
        return []
    require("rviz2", "rviz")
    frame = ["-f", launch.given["frame_id"]] * bool(launch.given["frame_id"])
    return [
        launch.node(
            "rviz2",
            package="rviz2",
            arguments=["-d", str(CONFIG / "system.rviz"), *frame],
            parameters=[{"use_sim_time": launch.on["use_sim_time"]}],
        )
    ]


def recorder(launch: Launch) -> list[ExecuteProcess]:
    if not launch.given["record"]:
        return []
    require("ros2bag", "record")
    path = Path(launch.given["record"]).expanduser()
    if path.exists():
        raise InputError(f"record: {path} exists already")

    def on_exit(event: Any, context: LaunchContext) -> Node | None:
        if context.is_shutdown:
            return None
        if not path.exists():
            raise InputError(f"record: {path} could not be made")
        # The search matters more than its recording, so the nodes go on.
        problem = f"the recorder has stopped (code {event.returncode}): {path} gets no more"
        get_logger("record").error(problem)
        parameters = {"problem": ParameterValue(problem, value_type=str)}
        return launch.node("composed", arguments=["alarm"], parameters=[parameters])

    # Uncached sqlite3 with a write-ahead log keeps every message if the recorder is killed.
    safe = "--storage sqlite3 --storage-preset-profile resilient --max-cache-size 0"
    topics = dict.fromkeys(map(launch.topic, RECORDED))
    command = ["ros2", "bag", "record", "--output", str(path), *safe.split(), "--topics", *topics]
    return [ExecuteProcess(cmd=command, name="record", output="screen", on_exit=on_exit)]


def player(launch: Launch) -> list[Node]:
    given = launch.given
    if not given["bag"]:
        return []
    require("ros2bag", "bag")
    path = Path(given["bag"]).expanduser()
    if not path.exists():
        raise InputError(f"bag: {path} does not exist")

    def on_exit(event: Any, context: LaunchContext) -> None:
        if event.returncode and not context.is_shutdown:
            raise InputError(f"bag: {path} could not be played (code {event.returncode})")

    # The delay lets the player's topics be discovered, or the first frames would be lost.
    command = ["ros2", "bag", "play", str(path), "--delay", "1"]
    command += ["--clock", "200"] * launch.on["use_sim_time"] + shlex.split(given["bag_options"])
    play = ExecuteProcess(cmd=command, name="play", output="screen", on_exit=on_exit)
    # The player starts once the nodes listen, so that they miss none of the bag.
    return [
        launch.node(
            "wait_for_system",
            on_exit=lambda event, context: on_exit(event, context) if event.returncode else play,
        )
    ]


def require(package: str, argument: str) -> None:
    if package not in get_packages_with_prefixes():
        raise InputError(f"{argument}:= needs the package {package}, which is not installed")


def stop_if_set_up_is_bad(event: Any, context: LaunchContext) -> None:
    """An exception, unlike a Shutdown action, also makes `ros2 launch` exit with an error."""
    if event.returncode == BAD_SET_UP and not context.is_shutdown:
        raise InputError(f"{event.process_name} cannot start as it is set up; see its message")
