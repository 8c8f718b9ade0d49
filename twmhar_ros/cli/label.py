"""`twmhar label`."""

from argparse import Namespace

from twmhar_ros.cli.common import check_outputs, stated_recording, stated_take
from twmhar_ros.files import atomically
from twmhar_ros.mocap.intervals import write_intervals
from twmhar_ros.mocap.recorded import recorded_take
from twmhar_ros.radar.recording import bag_files


def run(arguments: Namespace) -> None:
    check_outputs(arguments, arguments.output)
    if arguments.mocap.is_dir() or bag_files(arguments.mocap):
        take = recorded_take(stated_recording(arguments.mocap, arguments))
    else:
        take = stated_take(arguments)

    from twmhar_ros.mocap.proposals import propose_intervals

    intervals = propose_intervals(take)
    with atomically(arguments.output) as partial:
        write_intervals(partial, intervals)
    print(f"{arguments.output}: {len(intervals)} proposed intervals for {', '.join(take.people)}")
