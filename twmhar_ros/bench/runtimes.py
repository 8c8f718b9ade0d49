"""One look of the streaming network under each runtime, on one core. It needs a C++ compiler.

./run python -m twmhar_ros.bench.runtimes
"""

from twmhar_ros.process import use_one_thread

use_one_thread()

# ruff: noqa: E402
import functools
import time

import torch

from twmhar_ros.bench.timing import mean_ms
from twmhar_ros.rhacnet.model.step import Step
from twmhar_ros.rhacnet.runtime import onnx_engine
from twmhar_ros.rhacnet.weights import Weights

if __name__ == "__main__":
    weights = Weights.load()
    step = Step(weights)
    inputs = [torch.rand(shape) for shape in step.input_shapes.values()]
    compiled = torch.compile(step, dynamic=False, options={"freezing": True})
    for name, look in (
        ("ONNX Runtime", functools.partial(onnx_engine(weights), [x.numpy() for x in inputs])),
        ("torch", functools.partial(step, *inputs)),
        ("torch.compile", functools.partial(compiled, *inputs)),
    ):
        with torch.no_grad():
            start_s = time.perf_counter()
            look()
            first_s = time.perf_counter() - start_s
            print(f"{name}: {mean_ms(look, 100):.1f} ms a look, after a first of {first_s:.1f} s")
