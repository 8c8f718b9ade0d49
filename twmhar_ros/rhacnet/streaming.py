"""Runs RHACNet one frame at a time, keeping each frame's features for the window."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from scipy.special import softmax
from torch import Tensor

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.occupants.detections import Detection
from twmhar_ros.rhacnet.checkpoints import network_from
from twmhar_ros.rhacnet.decoder import Poses
from twmhar_ros.rhacnet.weights import Weights
from twmhar_ros.skeleton import PELVIS

MIN_PROBABILITY = 0.05
HEIGHT_SIGMA_M = 0.1


class StreamingDetector:
    uses_background = True

    def __init__(self, weights: Weights, device: str = "cpu") -> None:
        self.activities = weights.card.activities
        self._architecture = weights.card.architecture
        try:
            self._device = torch.device(device)
            self._network = network_from(weights).to(self._device)
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"cannot use the device {device!r}: {error}") from error
        self.reset()

    def reset(self) -> None:
        self._kept: dict[int, Sequence[Tensor]] = {}

    @torch.inference_mode()
    def poses(self, heatmaps: Heatmaps) -> Poses:
        context = np.array([heatmaps.age_s, heatmaps.has_background], np.float32)
        inputs = (heatmaps.horizontal, heatmaps.vertical, context)
        top, scales, kept = self._network.encode(
            *(torch.tensor(each[None], device=self._device) for each in inputs)
        )
        now, architecture = heatmaps.frame_count, self._architecture
        # Keyed by frame number, so that a lost frame leaves a gap and shifts nothing.
        self._kept = {
            count: old
            for count, old in self._kept.items()
            if 0 < now - count < architecture.window_frames
        }
        self._kept[now] = kept
        ages = [
            age
            for age in range(architecture.taps)
            if now - age * architecture.stride_frames in self._kept
        ]
        taps = [self._kept[now - age * architecture.stride_frames] for age in ages]
        window = torch.eye(architecture.taps, device=self._device)[None, ages]
        stacked = [torch.cat(parts) for parts in zip(*taps, strict=True)]
        return self._network.decode(top, scales, stacked, window)[1][-1]

    def __call__(self, heatmaps: Heatmaps) -> list[Detection]:
        keypoints_m, logits, log_error_m = (
            part[0].cpu().numpy().astype(float) for part in self.poses(heatmaps)
        )
        someone = 1 - softmax(logits, axis=1)[:, -1]
        activities = softmax(logits[:, :-1], axis=1)
        sigma_m = math.sqrt(2) * np.exp(log_error_m.clip(-4, 1))
        return [
            Detection(
                someone[i],
                keypoints_m[i, PELVIS],
                np.append(sigma_m[i], HEIGHT_SIGMA_M),
                activities[i],
                keypoints_m[i],
            )
            for i in np.flatnonzero(someone > MIN_PROBABILITY)
        ]
