"""One streamed frame, or one look, as a function of plain arrays, for torch or for export."""

import numpy as np
import torch
from torch import Tensor, nn

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.heatmaps import HORIZONTAL_MAPS, VERTICAL_MAPS
from twmhar_ros.rhacnet import looks
from twmhar_ros.rhacnet.model.checkpoints import close_up_from, network_from
from twmhar_ros.rhacnet.model.close_up import Reading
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


class CloseUpStep(nn.Module):
    """Gives one look's reading, a body for each activity, and the memory for the next look."""

    def __init__(self, weights: Weights) -> None:
        super().__init__()
        self.network = close_up_from(weights)
        channels = weights.card.radar.frame_shape[0] * looks.BEAMS
        self.input_shapes: dict[str, tuple[int, ...]] = {
            "echoes": (1, looks.SLICES, looks.RANGES, 2 * channels),
            "company": (1, *looks.COMPANY_SHAPE),
            "context": (1, len(looks.CONTEXT)),
            "memory": (1, self.network.memory.hidden_size),
        }
        self.output_names = [*Reading._fields, "bodies", "remembered"]
        self.eval()

    def forward(
        self, echoes: Tensor, company: Tensor, context: Tensor, memory: Tensor
    ) -> tuple[Tensor, ...]:
        network, gru = self.network, self.network.memory
        encoded, around = network.encode(echoes, company, context)
        names = "weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0"
        remembered = torch.gru_cell(encoded, memory, *(getattr(gru, name) for name in names))
        reading, posed = network.read(encoded, around, remembered)
        return *reading, network.bodies(posed[:, None], network.pose_activities), remembered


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
