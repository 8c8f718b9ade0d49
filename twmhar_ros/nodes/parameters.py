"""Every node's parameters, each declared once with its default, limits and description."""

import difflib
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic.fields import FieldInfo
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.node import Node

from twmhar_ros.errors import InputError
from twmhar_ros.nodes.search_parameters import SearchParameters
from twmhar_ros.settings import Settings

Parameters = TypeVar("Parameters", bound=Settings)
# Marks a parameter that can be set while its node runs.
LIVE: dict[str, Any] = {"live": True}
MISSPELT_LIKENESS = 0.8


def _split(value: Any) -> Any:
    """`ros2 param set` sends a list that mixes whole numbers with decimals as text."""
    return value.strip("[] ").replace(",", " ").split() if isinstance(value, str) else value


def _none_or(count: int) -> AfterValidator:
    def check(values: tuple[float, ...]) -> tuple[float, ...]:
        if len(values) not in (0, count):
            raise ValueError(f"expected {count} numbers, got {len(values)}")
        return values

    return AfterValidator(check)


Numbers = Annotated[tuple[float, ...], BeforeValidator(_split)]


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
    wall: Annotated[Numbers, _none_or(3)] = Field(
        (),
        description="Distance in m, thickness in m (0 for no wall) and permittivity",
        json_schema_extra=LIVE,
    )
    radar_area_m: Annotated[Numbers, _none_or(6)] = Field(
        (), description="x low, x high, y low, y high, z low, z high", json_schema_extra=LIVE
    )
    mount_frame: str = Field("", description="The robot's frame that holds the radar")
    mount_xyz_m: Annotated[Numbers, _none_or(3)] = Field(
        (), description="Where the radar's origin, on the floor, is in that frame"
    )
    mount_rpy_deg: Annotated[Numbers, _none_or(3)] = Field(
        (), description="The radar's roll, pitch and yaw in that frame"
    )


class ReplayParameters(Settings):
    replayed_bag: str = Field(
        "", description="The bag that is played, for its resets, moves and masks; launch sets it"
    )


class ImagingParameters(ReplayParameters):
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
    moved_distance_m: float = Field(
        0.02, gt=0, description="The sensor has moved once odometry has gone this far"
    )
    moved_turn_rad: float = Field(0.02, gt=0, description="Or has turned this far")
    run_id: str = Field(
        "", description="A dropped background stays dropped while this is the same; launch sets it"
    )


class InferenceParameters(ReplayParameters):
    weights: str = Field("", description="A weights file; empty for the shipped weights")
    device: str = Field("cpu", description="cpu, cuda, cuda:1, ...")
    masked_zones_m: Numbers = Field(
        (),
        description="Zones to report nobody in: x low, x high, y low, y high each",
        json_schema_extra=LIVE,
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
    SearchParameters,
)


def declare(node: Node, model: type[Parameters]) -> Parameters:
    """Unless LIVE, a parameter is read-only: `ros2 param set` fails rather than doing nothing."""
    values = {}
    for name, field in model.model_fields.items():
        descriptor = ParameterDescriptor(
            description=field.description,
            read_only=field.json_schema_extra != LIVE,
            dynamic_typing=True,
        )
        # ROS has no empty list, so one is left unset.
        value = node.declare_parameter(
            name, None if field.default == () else field.default, descriptor
        ).value
        values[name] = _plain(value, field)
    known = {name for each in (model, *ALL_PARAMETERS) for name in each.model_fields}
    for name in sorted(node._parameter_overrides.keys() - known):
        if not node.has_parameter(name) and not name.startswith("qos_overrides."):
            problem = f"no twmhar_ros node has a parameter named {name!r}"
            # Any other name may be meant for another of the robot's nodes.
            if meant := difflib.get_close_matches(name.lower(), known, 1, MISSPELT_LIKENESS):
                raise InputError(f"{problem}; is {meant[0]!r} meant?")
            node.get_logger().warning(problem)
    return model.from_values(values, f"parameters of {node.get_name()}")


def on_change(node: Node, model: type[Parameters], apply: Callable[[Parameters], None]) -> None:
    """`apply` gets all the parameters as they would be, and refuses them with InputError."""

    def change(parameters: list[Any]) -> SetParametersResult:
        fields = model.model_fields
        changes = {each.name: each.value for each in parameters if each.name in fields}
        if changes:
            values = {name: node.get_parameter_or(name).value for name in fields} | changes
            values = {name: _plain(value, fields[name]) for name, value in values.items()}
            try:
                apply(model.from_values(values, node.get_name()))
            except InputError as error:
                return SetParametersResult(successful=False, reason=str(error))
        return SetParametersResult(successful=True)

    node.add_on_set_parameters_callback(change)


def _plain(value: Any, field: FieldInfo) -> Any:
    if value is None:
        return field.default
    return list(value) if isinstance(field.default, tuple) and hasattr(value, "append") else value
