"""Scores a network on stored inputs, with no tracker to hide what it does."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from twmhar_ros.bench.experiments.inputs import RADAR
from twmhar_ros.evaluation.scoring import SceneScore
from twmhar_ros.evaluation.summary import summarise
from twmhar_ros.learning.batches import BatchSampler
from twmhar_ros.learning.shards import Shard
from twmhar_ros.occupants.results import Occupant, Result, Status
from twmhar_ros.occupants.tracker import merge_twins
from twmhar_ros.rhacnet.model.network import RHACNet, sliding_windows
from twmhar_ros.rhacnet.streaming import detections_from, presence
from twmhar_ros.skeleton import ACTIVITIES, Skeleton

MIN_PRESENCE = 0.5


@torch.inference_mode()
def score(
    network: RHACNet, shards: Sequence[Shard], ages_s: tuple[float, float] = (0, math.inf)
) -> dict[str, Any]:
    architecture, info = network.architecture, shards[0].info
    sampler, scenes = BatchSampler(info, shards, architecture), []
    every = architecture.stride_frames // info.stride_frames
    for shard in shards:
        for start, end in zip(shard.scene_bounds, shard.scene_bounds[1:], strict=False):
            horizontal, vertical, labels = shard.read(slice(start, end))
            first, last = np.searchsorted(labels["age_s"], ages_s)
            batch = sampler.unpacked(
                sampler.pack([(horizontal[:last], vertical[:last], labels[:last])])
            )
            windows = sliding_windows(torch.zeros(last), architecture.taps, every)[first:]
            poses = network(batch.horizontal, batch.vertical, batch.context, windows)[1][-1]
            scenes.append(SceneScore(0))
            for label, *outputs in zip(
                labels[first:], *map(torch.Tensor.numpy, poses), strict=False
            ):
                scenes[-1].add(float(label["age_s"]), _result(*outputs), _people(label))
    return summarise(scenes, RADAR.frame_rate_hz / info.stride_frames)


def _people(label: np.void) -> dict[int, Skeleton]:
    return {
        person: Skeleton(keypoints_m, ACTIVITIES[activity])
        for person, (keypoints_m, activity) in enumerate(
            zip(label["keypoints_m"], label["activities"], strict=True)
        )
        if np.isfinite(keypoints_m).any()
    }


def _result(keypoints_m: np.ndarray, logits: np.ndarray, *rest: np.ndarray) -> Result:
    seen = merge_twins(detections_from(presence(logits), keypoints_m, logits, *rest))
    occupants = [
        Occupant(
            id=0,
            position_m=each.position_m,
            velocity_m_s=np.zeros(3),
            covariance_m2=np.diag(each.sigma_m**2),
            confidence=each.probability,
            activity=ACTIVITIES[np.asarray(each.activity_probabilities).argmax()],
            activity_probabilities={},
            keypoints_m=each.keypoints_m,
            breathing_rate_bpm=None,
            age_s=0,
            unseen_s=0,
        )
        for each in seen
        if each.probability > MIN_PRESENCE
    ]
    return Result(Status.OK, (), tuple(occupants))
