"""Exports the networks as ONNX."""

import dataclasses
import logging
import warnings
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from twmhar_ros.rhacnet.model.checkpoints import close_up_from, network_from, weights_from
from twmhar_ros.rhacnet.model.step import CloseUpStep, Step
from twmhar_ros.rhacnet.weights import CLOSE_UP, RHACNET, Weights


def exported(weights: Weights) -> Weights:
    """The same weights in today's format, with their graphs."""
    close_up = close_up_from(weights) if weights.card.close_up else None
    weights = weights_from(network_from(weights), weights.card, close_up)
    graphs = {RHACNET: bare_graph(Step(weights))}
    if close_up:
        graphs[CLOSE_UP] = bare_graph(CloseUpStep(weights))
    return dataclasses.replace(weights, graphs=graphs)


def whole_graph(step: Step | CloseUpStep) -> bytes:
    """With the weights inside, for other programs."""
    return _export(step, step, {}).SerializeToString()


def bare_graph(step: Step | CloseUpStep) -> bytes:
    """The weights go in as inputs, so that none is folded away, and are then marked as outside."""
    arrays = {name: each for name, each in step.network.state_dict().items() if each.ndim}
    model = _export(step, _WeightsAsInputs(step, list(arrays)), arrays)
    for value in [each for each in model.graph.input if each.name in arrays]:
        model.graph.input.remove(value)
        outside = model.graph.initializer.add(
            name=value.name, dims=arrays[value.name].shape, data_type=onnx.TensorProto.FLOAT
        )
        outside.data_location = onnx.TensorProto.EXTERNAL
        outside.external_data.add(key="location", value="arrays")
    return model.SerializeToString()


class _WeightsAsInputs(nn.Module):
    def __init__(self, step: Step | CloseUpStep, names: list[str]) -> None:
        super().__init__()
        self.step, self._names = step, [f"network.{name}" for name in names]

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        count = len(self.step.input_shapes)
        given = dict(zip(self._names, inputs[count:], strict=True))
        return torch.func.functional_call(self.step, given, inputs[:count])


def _export(step: Step | CloseUpStep, module: nn.Module, arrays: dict[str, Tensor]) -> Any:
    inputs = *map(torch.zeros, step.input_shapes.values()), *(a.clone() for a in arrays.values())
    # The exporter warns of its own internals, and of packages that we do not use.
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            inputs,
            input_names=[*step.input_shapes, *arrays],
            output_names=step.output_names,
            verbose=False,
        )
    assert program
    model = program.model_proto
    # These hold the paths of the source files on the machine that exported them.
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        del part.metadata_props[:]
    return model
