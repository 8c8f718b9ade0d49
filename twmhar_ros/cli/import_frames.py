"""`twmhar import`."""

from argparse import Namespace

from twmhar_ros.cli.common import refuse_existing, with_progress
from twmhar_ros.files import atomically
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.importing import Layout, foreign_frames
from twmhar_ros.radar.recording import write_rows


def run(arguments: Namespace) -> None:
    refuse_existing(arguments.output)
    radar = Radar.load(arguments.radar)
    axes = tuple(arguments.axes.replace(",", " ").split())
    layout = Layout(
        axes,
        arguments.key,
        arguments.order,
        arguments.loops,
        arguments.bin_m,
        arguments.first_bin_m,
        arguments.carrier_hz,
    )
    with atomically(arguments.output) as partial:
        partial.mkdir()
        (partial / "radar.yaml").write_bytes(arguments.radar.read_bytes())
        for name, path in (("background", arguments.background), ("frames", arguments.file)):
            if path:
                with foreign_frames(path, radar, layout) as (count, frames):
                    write_rows(partial / f"{name}.npy", with_progress(frames, name, count), count)
    print(f"{arguments.output}: {count} frames")
