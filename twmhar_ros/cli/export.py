"""`twmhar export`."""

from argparse import Namespace

from twmhar_ros.cli.common import check_outputs, stated_weights
from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically


def run(arguments: Namespace) -> None:
    if arguments.output.suffix not in (".onnx", ".npz"):
        raise InputError("--output must end in .onnx, or in .npz for weights in today's format")
    check_outputs(arguments, arguments.output)
    weights = stated_weights(arguments)

    if arguments.close_up and not weights.card.close_up:
        raise InputError("--close-up: these weights have none")

    from twmhar_ros.rhacnet.model.graphs import exported, whole_graph
    from twmhar_ros.rhacnet.model.step import CloseUpStep, Step

    if arguments.output.suffix == ".npz":
        exported(weights).save(arguments.output)
    else:
        with atomically(arguments.output) as partial:
            partial.write_bytes(whole_graph((CloseUpStep if arguments.close_up else Step)(weights)))
    print(arguments.output)
