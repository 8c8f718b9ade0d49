"""Every node's parameters, each declared once with its default, limits and description."""

from typing import Literal, TypeVar

from pydantic import Field
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from twmhar_ros.settings import Settings

Parameters = TypeVar("Parameters", bound=Settings)


class DriverParameters(Settings):
    source: str = Field(
        "simulator", description="simulator, a plug-in's name, or a recording's path"
    )
    radar_file: str = Field("", description="A radar.yaml to use in place of the source's own")
    scenario: str = Field("", description="The simulator's scenario file; empty for the demo")
    source_options: tuple[str, ...] = Field((), description="KEY=VALUE settings of a live source")
    frame_id: str = Field("radar", min_length=1, description="The radar's frame; never prefixed")
    loop: bool = Field(False, description="Start a recording again when it ends")
    autostart: bool = Field(True, description="Configure and activate without being asked")
    publish_mocap: bool = Field(False, description="Publish the simulator's true skeletons")
    start_timeout_s: float = Field(
        60.0, ge=0, description="How long a recording or the simulator waits for the later nodes"
    )


class ImagingParameters(Settings):
    method: Literal["backprojection", "fourier"] = Field(
        "backprojection", description="backprojection, or the paper's fourier"
    )
    use_background: bool = Field(
        True, description="Use the source's empty-room frames, if it has any"
    )
    background_file: str = Field("", description="A saved background (.npy) to start with")
    background_folder: str = Field(
        "~/.ros/twmhar_backgrounds", description="Where save_background writes"
    )
    background_duration_s: float = Field(
        2.0, gt=0, le=30, description="How long capture_background averages"
    )
    moving_speed_m_s: float = Field(
        0.01, gt=0, description="Odometry faster than this means the sensor moves"
    )
    moving_turn_rad_s: float = Field(
        0.02, gt=0, description="Odometry turning faster than this does too"
    )


class InferenceParameters(Settings):
    weights: str = Field("", description="A weights file; empty for the shipped weights")
    device: str = Field("cpu", description="cpu, cuda, cuda:1, ...")
    masked_zones_m: tuple[float, ...] = Field(
        (), description="Zones to report nobody in: x low, x high, y low, y high each"
    )
    no_data_after_s: float = Field(
        0.5, ge=0.1, le=10, description="Silence after which the status is no_data"
    )
    frame_id: str = Field(
        "radar", min_length=1, description="The radar's frame, until a message gives it"
    )


class MocapParameters(Settings):
    alignment_file: str = Field("", description="From twmhar align; its axes are applied")
    mocap_clock: Literal["auto", "shared", "own"] = Field(
        "auto", description="Whether skeletons are stamped on the radar's clock or on their own"
    )
    clock_offset_s: float = Field(0.0, description="Added to the estimated radar minus mocap time")
    max_gap_s: float = Field(
        0.1, gt=0, le=5, description="The longest gap between captures to interpolate across"
    )
    max_wait_s: float = Field(
        0.5, gt=0, le=30, description="How long a frame waits for late captures"
    )


class NatnetParameters(Settings):
    natnet_server: str = Field("", description="The address of the machine that runs Motive")
    natnet_local_address: str = Field("0.0.0.0", description="The interface to listen on")
    natnet_multicast_address: str = Field("", description="Motive's group; empty for unicast")
    natnet_command_port: int = Field(1510, ge=1, le=65535, description="As set in Motive")
    natnet_data_port: int = Field(1511, ge=1, le=65535, description="As set in Motive")
    mapping_file: str = Field("", description="Bones to joints; empty for the presets")


ALL_PARAMETERS = (
    DriverParameters,
    ImagingParameters,
    InferenceParameters,
    MocapParameters,
    NatnetParameters,
)


def declare(node: Node, model: type[Parameters]) -> Parameters:
    """Parameters are read-only, so that `ros2 param set` fails rather than doing nothing."""
    values = {}
    for name, field in model.model_fields.items():
        descriptor = ParameterDescriptor(
            description=field.description, read_only=True, dynamic_typing=True
        )
        # ROS has no empty list, so one is left unset.
        value = node.declare_parameter(
            name, None if field.default == () else field.default, descriptor
        ).value
        if value is not None:
            values[name] = (
                list(value)
                if isinstance(field.default, tuple) and hasattr(value, "append")
                else value
            )
    known = {name for each in ALL_PARAMETERS for name in each.model_fields}
    for name in node._parameter_overrides.keys() - known:
        if not node.has_parameter(name) and not name.startswith("qos_overrides."):
            node.get_logger().warning(f"no twmhar_ros node has a parameter named {name!r}")
    return model.from_values(values, f"parameters of {node.get_name()}")
