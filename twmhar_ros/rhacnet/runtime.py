"""Runs the networks on the CPU with ONNX Runtime, which is quicker than torch and far lighter."""

import functools

import numpy as np
import onnxruntime

from twmhar_ros.errors import InputError
from twmhar_ros.rhacnet.weights import Weights


class OnnxEngine:
    def __init__(self, graph: bytes, arrays: dict[str, np.ndarray]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # A failure is raised, and need not be logged too.
        options.log_severity_level = 4
        # Counters are for training alone.
        needed = {name: np.ascontiguousarray(each) for name, each in arrays.items() if each.ndim}
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(each) for each in needed.values()]
        try:
            options.add_external_initializers(list(needed), values)
            self._session = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise InputError(f"the weights do not match their graph: {error}") from error
        self.input_shapes = {each.name: tuple(each.shape) for each in self._session.get_inputs()}

    def __call__(self, inputs: list[np.ndarray]) -> list[np.ndarray]:
        return self._session.run(None, dict(zip(self.input_shapes, inputs, strict=True)))


@functools.lru_cache(maxsize=2)
def onnx_engine(weights: Weights, network: str) -> OnnxEngine:
    if network not in weights.graphs:
        weights = with_graphs(weights)
    return OnnxEngine(weights.graphs[network], weights.arrays_of(network))


def with_graphs(weights: Weights) -> Weights:
    """Weights of format 1 hold no graph, and only torch can make one."""
    try:
        from twmhar_ros.rhacnet.model.graphs import exported
    except ModuleNotFoundError as error:
        raise InputError(
            "these weights are of format 1, which holds no graph. Run `pip install "
            "'twmhar_ros[train]'`, or convert them once where that is installed, with "
            "`twmhar export --weights OLD.npz --output NEW.npz`"
        ) from error
    return exported(weights)
