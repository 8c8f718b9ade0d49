"""Runs RHACNet one frame at a time, keeping each frame's features for the window."""

import dataclasses
import math
from typing import Protocol

import numpy as np

from twmhar_ros.detection.detections import Detection
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.rhacnet.fit import Regridder
from twmhar_ros.rhacnet.portraits import softmax
from twmhar_ros.rhacnet.runtime import onnx_engine
from twmhar_ros.rhacnet.weights import RHACNET, Weights
from twmhar_ros.skeleton import PELVIS, mirrored

# Imaging's quickest filters span 0.2 s, so looking more often than this shows nothing new.
RATE_HZ = 10.0
# Then RHACNet only has to find people, and the close-up draws their motion between its looks.
RATE_WITH_CLOSE_UP_HZ = 5.0
# A doubtful query still lends its pose to a breath that is found at its place.
MIN_PROBABILITY = 0.01
HEIGHT_SIGMA_M = 0.1


class Engine(Protocol):
    """Something that computes `step.Step`."""

    input_shapes: dict[str, tuple[int, ...]]

    def __call__(self, inputs: list[np.ndarray]) -> list[np.ndarray]: ...


def engine_for(weights: Weights, device: str) -> Engine:
    if device == "cpu":
        return onnx_engine(weights, RHACNET)
    from twmhar_ros.rhacnet.model.step import TorchEngine

    return TorchEngine(weights, device)


class StreamingDetector:
    def __init__(self, weights: Weights, engine: Engine) -> None:
        self.activities = weights.card.activities
        self._architecture, self._engine = weights.card.architecture, engine
        self._mirrors, self._grid = weights.card.mirrors, weights.card.grid
        self._regridder: Regridder | None = None
        rate_hz = RATE_WITH_CLOSE_UP_HZ if weights.card.close_up else RATE_HZ
        # It must divide the stride, so that every window finds its earlier frames.
        self.every_frames = math.gcd(
            self._architecture.stride_frames,
            max(1, int(weights.card.radar.frame_rate_hz / rate_hz)),
        )
        # Frames a whole stride apart share a ring of slots, which is a window with no copying.
        self._rings = [
            np.zeros((self._architecture.stride_frames, *shape), np.float32)
            for name, shape in engine.input_shapes.items()
            if name.startswith("older")
        ]
        self.reset()

    def reset(self) -> None:
        # Each slot's frame number, so that a lost frame leaves a gap and shifts nothing.
        self._frame_counts = np.full(self._rings[0].shape[:2], np.nan)
        for ring in self._rings:
            ring[:] = 0

    def poses(self, heatmaps: Heatmaps) -> list[np.ndarray]:
        """The fields of `decoder.Poses`, for this frame's queries."""
        now, stride = heatmaps.frame_count, self._architecture.stride_frames
        turn, phase = divmod(now, stride)
        counts = self._frame_counts[phase]
        taps_ago = np.append(0, (now - counts) / stride)
        ages = (taps_ago[None, :, None] == np.arange(self._architecture.taps)).astype(np.float32)
        context = np.array([[heatmaps.age_s, heatmaps.has_background]], np.float32)
        inputs = [heatmaps.horizontal[None], heatmaps.vertical[None], context, ages]
        outputs = self._engine(inputs + [ring[phase] for ring in self._rings])
        slot, first_kept = turn % len(counts), len(outputs) - len(self._rings)
        counts[slot] = now
        for ring, kept in zip(self._rings, outputs[first_kept:], strict=True):
            ring[phase, slot] = kept[0]
        return [each[0] for each in outputs[:first_kept]]

    def __call__(self, heatmaps: Heatmaps) -> list[Detection]:
        if heatmaps.grid != self._grid:
            if not self._regridder or self._regridder.grid != heatmaps.grid:
                self._regridder = Regridder(self._grid, heatmaps.grid)
            heatmaps = self._regridder(heatmaps)
        # Every other ring sees the mirror image, so the tracker averages two opinions for free.
        ring = heatmaps.frame_count % self._architecture.stride_frames // self.every_frames
        flips = self._mirrors and ring % 2
        keypoints_m, logits, log_error_m, features = self.poses(
            dataclasses.replace(heatmaps, horizontal=heatmaps.horizontal[..., ::-1].copy())
            if flips
            else heatmaps
        )
        keypoints_m = (mirrored(keypoints_m) if flips else keypoints_m).astype(float)
        return detections_from(presence(logits), keypoints_m, logits, log_error_m, features)


def presence(logits: np.ndarray) -> np.ndarray:
    return 1 - softmax(logits.astype(float))[:, -1]


def detections_from(
    someone: np.ndarray,
    keypoints_m: np.ndarray,
    logits: np.ndarray,
    log_error_m: np.ndarray,
    features: np.ndarray,
) -> list[Detection]:
    activities = softmax(logits[:, :-1].astype(float))
    sigma_m = np.full((len(logits), 3), HEIGHT_SIGMA_M)
    sigma_m[:, :2] = math.sqrt(2) * np.exp(log_error_m.clip(-4, 1))
    return [
        Detection(
            float(someone[i]),
            keypoints_m[i, PELVIS],
            sigma_m[i],
            activities[i],
            keypoints_m[i],
            features[i],
        )
        for i in np.flatnonzero(someone > MIN_PROBABILITY)
    ]
