"""Gives a launch file the arguments that were meant for it, and no others."""

import difflib
import inspect
from collections.abc import Collection, Mapping

from launch.actions import IncludeLaunchDescription
from launch.launch_context import LaunchContext
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions

from twmhar_ros.errors import InputError

SEEN = "twmhar_ros_arguments"


def own_arguments(
    context: LaunchContext,
    defaults: Mapping[str, str],
    inherited: Collection[str] = (),
) -> tuple[dict[str, str], dict[str, str]]:
    """This file's arguments, and those of a parent that have their names and were not passed on.

    Launch keeps one set of values for a parent and all that it includes, so a parent's
    `params_file` or an earlier include's `source` would otherwise pass for ours.
    """
    values, passed = context.launch_configurations, _passed_names(context)
    for name in passed:
        if name not in defaults:
            meant = difflib.get_close_matches(name, defaults, 1)
            hint = f"is {meant[0]!r} meant?" if meant else f"there are {', '.join(defaults)}"
            raise InputError(f"there is no launch argument {name!r}; {hint}")
    own = {name: values[name] for name in (*passed, *inherited) if name in values}
    earlier = context.get_locals_as_dict().get(SEEN, set())
    context.extend_globals({SEEN: earlier | own.items()})
    parents = {
        name: values[name]
        for name in defaults.keys() & values.keys() - own.keys()
        if (name, values[name]) not in earlier
    }
    return {**defaults, **own}, parents


def _passed_names(context: LaunchContext) -> list[str]:
    """By the include that is being carried out, as the command line's arguments are too.

    Launch offers no way to ask for it, so it is found on the stack.
    """
    frame = inspect.currentframe()
    while frame:
        for value in frame.f_locals.values():
            if isinstance(value, IncludeLaunchDescription):
                return [
                    perform_substitutions(context, normalize_to_list_of_substitutions(name))
                    for name, _ in value.launch_arguments
                ]
        frame = frame.f_back
    raise InputError("this launch file must be run by `ros2 launch`, or included")
