"""The whole system. `ros2 launch twmhar_ros system.launch.py --show-args` lists the arguments."""

from pathlib import Path
from typing import Any

from ament_index_python import get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

CONFIG = Path(get_package_share_directory("twmhar_ros")) / "config"
BAD_SET_UP = 2
# An argument left empty leaves its parameter to the parameter file.
TEXTS = {
    "source": ("source", "simulator (the default), a plug-in's name, or a recording's path"),
    "radar": ("radar_file", "A radar.yaml to use in place of the source's own"),
    "scenario": ("scenario", "The simulator's scenario file"),
    "weights": ("weights", "A weights file, in place of the shipped one"),
    "frame_id": ("frame_id", "The radar's frame; radar by default"),
}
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
            OpaqueFunction(function=start),
        ]
    )


def start(context: LaunchContext) -> list[Any]:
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
    programs = [
        "rhacnet_inference",
        "heatmap_imaging",
        *["mocap_sync"] * on["mocap"],
        "radar_driver",
    ]
    processes = (
        [("composed", programs)] if on["composed"] else [(program, []) for program in programs]
    )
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
    return actions


def stop_if_set_up_is_bad(event: Any, _: LaunchContext) -> Shutdown | None:
    return (
        Shutdown(reason="a node cannot start as it is set up")
        if event.returncode == BAD_SET_UP
        else None
    )
