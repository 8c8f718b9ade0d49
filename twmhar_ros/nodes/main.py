"""Runs one node, or several in one process."""

import contextlib
import gc
import importlib
import os
import signal
import sys
from pathlib import Path
from typing import Any

from twmhar_ros.errors import InputError
from twmhar_ros.extras import explained
from twmhar_ros.process import interruptible, return_freed_memory, use_one_thread

# The launch file stops everything on this exit code, since starting again would not help.
BAD_SET_UP = 2
# The driver comes last, so that it finds the others ready.
COMPOSED = ("rhacnet_inference", "heatmap_imaging", "radar_driver")
DDS_PROFILE = Path(__file__).parents[1] / "data/fastdds.xml"
OLD_PROFILE_VARIABLE = "FASTRTPS_DEFAULT_PROFILES_FILE"
PROFILE_VARIABLE = "FASTDDS_DEFAULT_PROFILES_FILE"


def use_quick_discovery() -> None:
    """For this process and its children. A robot's own profile wins, under either name."""
    if not any(name in os.environ for name in (OLD_PROFILE_VARIABLE, PROFILE_VARIABLE)):
        name = OLD_PROFILE_VARIABLE if _has_old_fast_dds() else PROFILE_VARIABLE
        os.environ[name] = str(DDS_PROFILE)


def _has_old_fast_dds() -> bool:
    """Version 2's package is named fastrtps, and version 3's fastdds."""
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    return not any(Path(prefix, "share/fastdds").is_dir() for prefix in prefixes)


def main(*programs: str) -> None:
    """For `composed`, the command line may name the nodes to run."""
    use_one_thread()
    use_quick_discovery()
    try:
        with interruptible():
            _run(programs)
    except ImportError as error:
        print(
            f"{programs[0]}: {explained(error)}, in the interpreter {sys.executable}",
            file=sys.stderr,
        )
        sys.exit(BAD_SET_UP)
    except (InputError, OSError) as error:
        print(f"{programs[0]}: {error}", file=sys.stderr)
        sys.exit(BAD_SET_UP)
    except KeyboardInterrupt:
        pass


def _run(programs: tuple[str, ...]) -> None:
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions
    from rclpy.utilities import remove_ros_args

    if programs == ("composed",):
        programs = tuple(remove_ros_args()[1:]) or COMPOSED
    # Python's own handler stops a node between callbacks, with its context still whole.
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    with contextlib.ExitStack() as clean_up:
        clean_up.callback(rclpy.try_shutdown)
        executor = SingleThreadedExecutor()
        for program in programs:
            node = _node_class(program)()
            clean_up.callback(node.destroy_node)
            executor.add_node(node)
        # Launch forwards a Ctrl-C that the terminal has already sent; clean-up must survive it.
        clean_up.callback(signal.signal, signal.SIGINT, signal.SIG_IGN)
        gc.collect()
        return_freed_memory()
        # Otherwise a full collection walks all of Numba and SciPy, and stalls a frame.
        gc.freeze()
        while True:
            executor.spin_once(timeout_sec=0.2)


def _node_class(program: str) -> Any:
    module = importlib.import_module(f"twmhar_ros.nodes.{program}")
    return getattr(module, program.title().replace("_", ""))
