"""Runs the network on the CPU with ONNX Runtime, which is quicker than torch and starts sooner."""

import contextlib
import functools
import hashlib
import os
from pathlib import Path

import numpy as np
import onnxruntime

from twmhar_ros.files import atomically
from twmhar_ros.rhacnet.weights import Weights

CACHED_MODELS = 8


class OnnxEngine:
    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self.input_shapes = {each.name: tuple(each.shape) for each in self._session.get_inputs()}

    def __call__(self, inputs: list[np.ndarray]) -> list[np.ndarray]:
        return self._session.run(None, dict(zip(self.input_shapes, inputs, strict=True)))


@functools.lru_cache(maxsize=1)
def onnx_engine(weights: Weights) -> OnnxEngine:
    """Exporting takes torch and some seconds, so each model is kept in the user's cache."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    path = Path(home) / "twmhar_ros" / f"{_fingerprint(weights)}.onnx"
    # A cached model that is absent, or was damaged by a power cut, is made again.
    with contextlib.suppress(Exception):
        return OnnxEngine(path.read_bytes())
    from twmhar_ros.rhacnet.model.step import Step

    model = Step(weights).to_onnx()
    # A robot's disk may be read-only or full, which costs only a slow start.
    with contextlib.suppress(OSError):
        with atomically(path) as partial:
            partial.write_bytes(model)
        for old in sorted(path.parent.glob("*.onnx"), key=os.path.getmtime)[:-CACHED_MODELS]:
            old.unlink()
    return OnnxEngine(model)


def _fingerprint(weights: Weights) -> str:
    digest = hashlib.sha256(weights.card.model_dump_json().encode())
    for name, array in weights.arrays.items():
        digest.update(f"{name}{array.shape}".encode() + array.tobytes())
    for source in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:32]
