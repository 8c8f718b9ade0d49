"""`twmhar export`."""

from argparse import Namespace

from twmhar_ros.cli.common import check_outputs, stated_weights
from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically


def run(arguments: Namespace) -> None:
    if arguments.output.suffix != ".onnx":
        raise InputError("--output must end in .onnx")
    check_outputs(arguments, arguments.output)
    weights = stated_weights(arguments)

    from twmhar_ros.rhacnet.model.step import Step

    with atomically(arguments.output) as partial:
        partial.write_bytes(Step(weights).to_onnx())
    print(arguments.output)
