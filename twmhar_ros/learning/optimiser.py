"""Muon for the hidden matrices and AdamW for the rest, on one schedule."""

from typing import Any

import torch
from torch import Tensor, nn

from twmhar_ros.learning.precision import has_bfloat16

WARM_UP_STEPS = 150
DECAY_SHARE = 0.6
# Muon's steps are scaled to the size that AdamW's usually have, so that one rate serves both.
ADAMW_RMS = 0.2
# The shorter side of the matrices that Muon takes. Past this it costs more than the gradients.
MIN_SIDE, MAX_SIDE = 16, 256


def _as_matrix(weight: Tensor) -> Tensor:
    """A view for channels-last kernels, so that an update to it reaches the kernel."""
    return weight.permute(0, 2, 3, 1).flatten(1) if weight.ndim == 4 else weight


class SingleMuon(torch.optim.Muon):
    """In single precision. Torch's own always works in half, which most CPUs only emulate."""

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        linear, cubic, quintic = group["ns_coefficients"]
        for matrix in (each for each in group["params"] if each.grad is not None):
            mean = self.state[matrix].setdefault("momentum_buffer", torch.zeros_like(matrix))
            mean.lerp_(matrix.grad, 1 - group["momentum"])
            update = matrix.grad.lerp(mean, group["momentum"])
            wide = update.T if len(update) > len(update.T) else update
            wide /= wide.norm() + group["eps"]
            for _ in range(group["ns_steps"]):
                gram = wide @ wide.T
                wide.copy_(linear * wide + (cubic * gram + quintic * gram @ gram) @ wide)
            matrix *= 1 - group["lr"] * group["weight_decay"]
            matrix -= group["lr"] * ADAMW_RMS * max(matrix.shape) ** 0.5 * update


class Optimiser:
    def __init__(self, network: nn.Module, learning_rate: float, weight_decay: float) -> None:
        self._parameters = list(network.parameters())
        self._learning_rate = learning_rate
        self._matrices: list[tuple[Tensor, Tensor]] = []
        others = []
        for parameter in self._parameters:
            matrix = _as_matrix(parameter.detach())
            if matrix.ndim == 2 and MIN_SIDE <= min(matrix.shape) <= MAX_SIDE:
                assert matrix.data_ptr() == parameter.data_ptr()
                self._matrices.append((parameter, matrix))
            else:
                others.append(parameter)
        muon = torch.optim.Muon if has_bfloat16(self._parameters[0].device) else SingleMuon
        self._optimisers = (
            muon(
                [matrix for _, matrix in self._matrices],
                weight_decay=weight_decay,
                adjust_lr_fn="match_rms_adamw",
            ),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True),
        )

    def step(self, step: int, steps: int) -> None:
        """Applies the gradients, at a rate that warms up, holds, and falls to nothing."""
        share = min(
            (step + 1) / min(WARM_UP_STEPS, steps / 10), 1, (1 - step / steps) / DECAY_SHARE
        )
        nn.utils.clip_grad_norm_(self._parameters, 5.0, error_if_nonfinite=True)
        for parameter, matrix in self._matrices:
            matrix.grad = None if parameter.grad is None else _as_matrix(parameter.grad)
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = share * self._learning_rate
            optimiser.step()
        for parameter in self._parameters:
            parameter.grad = None

    def state_dict(self) -> list[dict[str, Any]]:
        return [optimiser.state_dict() for optimiser in self._optimisers]

    def load_state_dict(self, states: list[dict[str, Any]]) -> None:
        for optimiser, state in zip(self._optimisers, states, strict=True):
            optimiser.load_state_dict(state)
