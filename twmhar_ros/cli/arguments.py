"""Every command's arguments."""

import argparse
from pathlib import Path

import loky

CASE_NAMES = (
    "background",
    "crowd",
    "transfer",
    "changing",
    "moving",
    "motionless",
    "restless",
    "empty",
)


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "twmhar", description="Sees people through walls with a MIMO radar."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, module, summary, add_arguments in (
        ("analyze", "analyze", "find the people in recordings", _analyze),
        ("render", "render", "draw a recording's heatmaps and skeletons", _render),
        ("demo", "demo", "watch a source live in the terminal, with no ROS", _demo),
        ("simulate", "simulate", "write a recording, with its truth, from a scenario", _simulate),
        ("import", "import_frames", "make a recording from another tool's file", _import),
        ("inspect", "inspect", "check a recording's shape, noise, channels and spectrum", _inspect),
        (
            "calibrate",
            "calibrate",
            "find channel corrections from a reflector or walkers",
            _calibrate,
        ),
        ("align", "align", "find motion capture's clock and axes from a walk", _align),
        ("label", "label", "propose activity intervals from motion capture", _label),
        ("dataset", "dataset", "build a data set from labelled recordings", _dataset),
        ("train", "train", "train RHACNet; run it again to resume", _train),
        (
            "evaluate",
            "evaluate",
            "score weights on simulated scenes, or on recordings with truth",
            _evaluate,
        ),
        ("experiment", "experiment", "repeat one of the paper's experiments, or ours", _experiment),
        ("export", "export", "write the streaming network as ONNX", _export),
        ("bench", "bench", "time this machine, and print a table in Markdown", _bench),
    ):
        command = commands.add_parser(name, help=summary, description=summary)
        command.set_defaults(module=module)
        add_arguments(command)
    return parser


def _radar(
    command: argparse.ArgumentParser,
    summary: str = "a radar.yaml to use in place of the source's own",
) -> None:
    command.add_argument("--radar", type=Path, metavar="FILE", help=summary)


def _weights(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--weights", type=Path, metavar="FILE", help="default: the shipped weights"
    )


def _network(command: argparse.ArgumentParser) -> None:
    _weights(command)
    command.add_argument("--device", default="cpu", help="cpu (default), cuda, cuda:1, ...")


def _recording(command: argparse.ArgumentParser) -> None:
    _radar(command)
    command.add_argument("--namespace", help="which radar to take from a bag that holds several")


def _pipeline(command: argparse.ArgumentParser) -> None:
    _network(command)
    command.add_argument(
        "--method", choices=("backprojection", "fourier"), default="backprojection"
    )
    command.add_argument(
        "--no-background", action="store_true", help="ignore the empty-room frames"
    )
    command.add_argument(
        "--mask",
        type=float,
        nargs=4,
        action="extend",
        default=[],
        metavar=("X0", "X1", "Y0", "Y1"),
        help="report nobody in this zone, in metres; may be repeated",
    )


def _workers(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--workers", type=count, default=loky.cpu_count(), help="default: one for each usable core"
    )


def _motion(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--motion", type=Path, metavar="FOLDER", help="motion capture to simulate people from"
    )


def _analyze(command: argparse.ArgumentParser) -> None:
    command.add_argument("recordings", type=Path, nargs="+", metavar="RECORDING")
    command.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="gets one .jsonl for each"
    )
    _recording(command)
    _pipeline(command)


def _render(command: argparse.ArgumentParser) -> None:
    command.add_argument("recording", type=Path)
    command.add_argument(
        "--output", type=Path, required=True, help=".png for a picture, .gif for an animation"
    )
    command.add_argument(
        "--start", type=float, default=0, metavar="S", help="where an animation starts"
    )
    command.add_argument(
        "--end",
        type=float,
        metavar="S",
        help="where it ends, or the picture's time; default: the end",
    )
    _recording(command)
    _pipeline(command)


def _demo(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "source", nargs="?", default="simulator", help="as the driver's; default: simulator"
    )
    command.add_argument(
        "--option", action="append", default=[], metavar="KEY=VALUE", help="for the source"
    )
    _radar(command)
    _pipeline(command)


def _import(command: argparse.ArgumentParser) -> None:
    command.add_argument("file", type=Path, help="a DCA1000 .bin, .npy, .mat or HDF5 file")
    command.add_argument("--radar", type=Path, required=True, metavar="FILE")
    command.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="must not exist yet"
    )
    command.add_argument(
        "--background", type=Path, metavar="FILE", help="the empty room, in the same form"
    )
    command.add_argument(
        "--axes", default="", help="the array's axes in order, such as samples,rx,tx,frames"
    )
    command.add_argument("--key", help="the array's name in a .mat or HDF5 file")
    command.add_argument(
        "--order", choices=("iiqq", "qqii", "four_lanes", "iq"), help="a .bin's sample order"
    )
    command.add_argument(
        "--loops", type=count, default=1, help="a .bin's chirp loops in each frame"
    )
    command.add_argument("--bin-m", type=float, help="for range profiles: the range between bins")
    command.add_argument("--first-bin-m", type=float, default=0, help="and the first bin's range")
    command.add_argument("--carrier-hz", type=float, help="and, if they are complex, their carrier")


def _inspect(command: argparse.ArgumentParser) -> None:
    command.add_argument("recording", type=Path)
    command.add_argument(
        "--output", type=Path, metavar="FILE", help="gets a picture, such as look.png"
    )
    _recording(command)


def _calibrate(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "recording",
        type=Path,
        help="of the reflector, with nothing moving; or labelled walks, as `dataset` takes",
    )
    command.add_argument(
        "--reflector", type=float, nargs=3, metavar=("X", "Y", "Z"), help="in metres"
    )
    command.add_argument(
        "--empty", type=Path, metavar="RECORDING", help="default: the recording's background"
    )
    command.add_argument(
        "--output", type=Path, required=True, metavar="FILE", help="gets the corrected radar.yaml"
    )
    _recording(command)


def _simulate(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "scenario", type=Path, nargs="?", help="default: three people for a minute"
    )
    command.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="must not exist yet"
    )
    command.add_argument(
        "--format",
        choices=("folder", "sqlite3", "mcap"),
        default="folder",
        help="a folder or a bag",
    )
    command.add_argument("--seed", type=int, help="in place of the scenario's")
    _radar(command, "a radar.yaml to use in place of the scenario's")


def _mapping(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--mapping", type=Path, metavar="FILE", help="joints, units and axes; default: worked out"
    )


def _align(command: argparse.ArgumentParser) -> None:
    command.add_argument("recording", type=Path)
    command.add_argument(
        "mocap", type=Path, nargs="?", help="C3D, TRC, BVH or Motive CSV; default: the bag's own"
    )
    command.add_argument("--json", action="store_true", help="print the result as JSON")
    command.add_argument("--output", type=Path, metavar="FILE", help="gets that JSON")
    command.add_argument(
        "--picture", type=Path, metavar="FILE.png", help="gets skeletons over heatmaps"
    )
    command.add_argument(
        "--known", type=Path, metavar="FILE", help="keep this result's axes, and find the clock"
    )
    _mapping(command)
    _recording(command)


def _label(command: argparse.ArgumentParser) -> None:
    command.add_argument("mocap", type=Path, help="C3D, TRC, BVH, Motive CSV, or a bag")
    command.add_argument(
        "--output", type=Path, required=True, metavar="FILE.csv", help="must not exist yet"
    )
    _mapping(command)
    _recording(command)


def _dataset(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "inputs",
        type=Path,
        nargs="+",
        metavar="INPUT",
        help="a .yaml list of recordings, or a recording that carries its labels",
    )
    command.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="must not exist yet"
    )
    command.add_argument("--split-by", choices=("recording", "person"), default="recording")
    for split, default in (("validation", "every fifth"), ("test", "none")):
        command.add_argument(
            f"--{split}", nargs="*", metavar="NAME", help=f"to hold out; default: {default}"
        )
    command.add_argument("--size", choices=("edge", "paper"), default="edge", help="to train")
    _radar(command)
    _workers(command)


def _train(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="gets weights.npz"
    )
    command.add_argument(
        "--data", type=Path, nargs="+", default=[], metavar="DIR", help="from `twmhar dataset`"
    )
    _radar(command, "the radar to simulate; default: the data's, or the default radar")
    _motion(command)
    command.add_argument("--size", choices=("edge", "paper"), default="edge")
    command.add_argument("--init", metavar="WEIGHTS", help="start from these, or from 'shipped'")
    command.add_argument(
        "--scenes", type=count, help="to simulate; default: 13000, or none with --data"
    )
    command.add_argument("--steps", type=count, help="default: enough for 12 passes over the data")
    command.add_argument("--batch-frames", type=count, default=60, help="default: %(default)s")
    command.add_argument(
        "--learning-rate", type=float, help="default: 0.003, or 0.001 to fine-tune"
    )
    command.add_argument("--seed", type=count, default=1)
    command.add_argument("--device", help="default: cuda where there is one")
    _workers(command)


def _experiment(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "name", choices=("baselines", "ablations", "windows", "queries", "costs", "overfit")
    )
    command.add_argument(
        "--output", type=Path, metavar="DIR", help="keeps the scenes and runs, for all to share"
    )
    _motion(command)
    command.add_argument("--scenes", type=count, default=2000, help="default: %(default)s")
    command.add_argument(
        "--steps", type=count, default=3000, help="of each run; default: %(default)s"
    )
    command.add_argument("--device", help="to train on; default: cuda where there is one")
    _workers(command)


def _export(command: argparse.ArgumentParser) -> None:
    command.add_argument("--output", type=Path, required=True, metavar="FILE.onnx")
    _weights(command)


def _bench(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "table",
        nargs="?",
        choices=("stages", "growth", "commands", "topics", "soak"),
        default="stages",
        help="default: %(default)s",
    )
    command.add_argument(
        "--duration", type=count, metavar="S", help="default: 60 for topics, and a day for soak"
    )


def _evaluate(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "inputs",
        type=Path,
        nargs="*",
        metavar="INPUT",
        help="a data set, a list of recordings, or a recording with labels; default: simulate",
    )
    command.add_argument(
        "--case", choices=CASE_NAMES, default="background", help="default: %(default)s"
    )
    command.add_argument("--scenes", type=count, default=300, help="default: %(default)s")
    _motion(command)
    command.add_argument(
        "--split",
        choices=("test", "validation", "train"),
        default="test",
        help="which recordings or performers; default: test",
    )
    command.add_argument(
        "--wall-loss-db", type=float, help="there and back; default: drawn for each scene"
    )
    command.add_argument(
        "--output", type=Path, metavar="DIR", help="gets figures.json, report.html and classes.png"
    )
    _network(command)
    _workers(command)
