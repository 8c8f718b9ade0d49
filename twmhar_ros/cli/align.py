"""`twmhar align`."""

import itertools
from argparse import Namespace

import numpy as np

from twmhar_ros.cli.common import check_outputs, stated_recording, stated_take
from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.mocap.alignment import Alignment
from twmhar_ros.mocap.recorded import recorded_take
from twmhar_ros.progress import with_progress


def run(arguments: Namespace) -> None:
    if arguments.picture and arguments.picture.suffix.lower() != ".png":
        raise InputError("--picture must end in .png")
    if arguments.picture and arguments.picture == arguments.output:
        raise InputError("--output and --picture name the same file")
    check_outputs(arguments, arguments.output, arguments.picture)
    recording = stated_recording(arguments.recording, arguments)
    take = stated_take(arguments) if arguments.mocap else recorded_take(recording)
    known = Alignment.load(arguments.known) if arguments.known else None
    if len(take.people) != 1 and not (known and take.people):
        raise InputError(
            f"the capture holds {len(take.people)} people. Align one person's walk first, and "
            "give its result as --known"
        )
    grid = Grid.for_radar(recording.radar)
    if grid.cells[1] == 1:
        raise InputError("this radar has no antennas side by side, so it cannot follow a walk")

    from twmhar_ros.mocap.sightings import changes, sightings
    from twmhar_ros.mocap.walk_fit import find_alignment
    from twmhar_ros.mocap.walk_model import WalkModel

    seen = sightings(with_progress(changes(recording), "imaging", len(recording)), grid)
    alignment = find_alignment(WalkModel(recording.radar, take, seen), known)
    if arguments.output:
        with atomically(arguments.output) as partial:
            partial.write_text(alignment.to_json() + "\n")
    if arguments.picture:
        from twmhar_ros.display.alignment import MOMENTS, alignment_figure

        both_s = [time_s for time_s in seen.times_s if alignment.people_at(take, time_s)]
        wanted_s = np.percentile(both_s, np.linspace(5, 95, MOMENTS), method="nearest")
        maps = (each for each in changes(recording) if each.time_s in wanted_s)
        figure = alignment_figure(
            grid, take, alignment, seen, list(itertools.islice(maps, MOMENTS))
        )
        with atomically(arguments.picture) as partial:
            figure.savefig(partial)
    if arguments.json:
        print(alignment.to_json())
    else:
        for name, value in alignment:
            print(f"{name:22}{np.array2string(np.array(value), prefix=' ' * 22)}")
