"""One streamed frame as a function of plain arrays: run by torch, or exported as ONNX."""

import logging
import warnings

import numpy as np
import torch
from torch import Tensor, nn

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.heatmaps import HORIZONTAL_MAPS, VERTICAL_MAPS
from twmhar_ros.rhacnet.model.checkpoints import network_from
from twmhar_ros.rhacnet.model.decoder import Poses
from twmhar_ros.rhacnet.weights import Weights


class Step(nn.Module):
    """Gives the poses, then what TAN keeps of this frame. `older` is that of earlier frames."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.network = network_from(weights)
        (x, y, z), taps = weights.card.grid.cells, weights.card.architecture.taps
        slots = max(1, taps - 1)
        self.input_shapes: dict[str, tuple[int, ...]] = {
            "horizontal": (1, len(HORIZONTAL_MAPS), x, y),
            "vertical": (1, len(VERTICAL_MAPS), x, z),
            "context": (1, 2),
        }
        with torch.no_grad():
            kept = self.network.encode(*map(torch.zeros, self.input_shapes.values()))[2]
        self.input_shapes["ages"] = 1, 1 + slots, taps
        self.input_shapes |= {f"older_{i}": (slots, *part.shape[1:]) for i, part in enumerate(kept)}
        self.output_names = [*Poses._fields, *(f"kept_{i}" for i in range(len(kept)))]
        self.eval()

    def forward(
        self, horizontal: Tensor, vertical: Tensor, context: Tensor, ages: Tensor, *older: Tensor
    ) -> tuple[Tensor, ...]:
        top, scales, kept = self.network.encode(horizontal, vertical, context)
        window = [torch.cat(parts) for parts in zip(kept, older, strict=True)]
        return (*self.network.decode(top, scales, window, ages)[1][-1], *kept)

    def to_onnx(self) -> bytes:
        inputs = tuple(map(torch.zeros, self.input_shapes.values()))
        # The exporter warns of its own internals, and of packages that we do not use.
        logging.getLogger("torch.onnx").setLevel(logging.ERROR)
        with torch.no_grad(), warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                self,
                inputs,
                input_names=list(self.input_shapes),
                output_names=self.output_names,
                verbose=False,
            )
        assert program
        return program.model_proto.SerializeToString()


class TorchEngine:
    def __init__(self, weights: Weights, device: str) -> None:
        try:
            self._device = torch.device(device)
            self._step = Step(weights).to(self._device)
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"cannot use the device {device!r}: {error}") from error
        self.input_shapes = self._step.input_shapes

    @torch.inference_mode()
    def __call__(self, inputs: list[np.ndarray]) -> list[np.ndarray]:
        outputs = self._step(*(torch.tensor(each, device=self._device) for each in inputs))
        return [each.cpu().numpy() for each in outputs]
