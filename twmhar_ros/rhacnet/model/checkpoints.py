"""Moves weights between a file's arrays and a network."""

import math
from typing import TypeVar

import torch
from torch.nn import functional

from twmhar_ros.errors import InputError
from twmhar_ros.rhacnet.model.close_up import CloseUp
from twmhar_ros.rhacnet.model.decoder import INPUT_PATCH_M
from twmhar_ros.rhacnet.model.inputs import ROOM_CHANNELS
from twmhar_ros.rhacnet.model.network import RHACNet
from twmhar_ros.rhacnet.weights import CLOSE_UP, RHACNET, Card, Weights
from twmhar_ros.skeleton import JOINTS

Network = TypeVar("Network", RHACNet, CloseUp)


def network_from(weights: Weights) -> RHACNet:
    card = weights.card
    return _loaded(RHACNet(card.architecture, card.grid, len(card.activities)), weights, RHACNET)


def close_up_from(weights: Weights) -> CloseUp:
    return _loaded(_close_up(weights.card), weights, CLOSE_UP)


def _close_up(card: Card) -> CloseUp:
    assert card.close_up
    return CloseUp(card.close_up, card.radar, len(card.activities))


def _loaded(network: Network, weights: Weights, name: str) -> Network:
    try:
        network.load_state_dict(_tensors(weights, name))
    except (RuntimeError, KeyError) as error:
        raise InputError(f"the weights do not match the network on their card: {error}") from error
    return network.eval()


def starting_network(card: Card, start: Weights | None, seed: int) -> RHACNet:
    """Takes all of `start` that fits, so another grid or other classes need no fresh start."""
    torch.manual_seed(seed)
    network = RHACNet(card.architecture, card.grid, len(card.activities))
    if not start:
        return network
    # The last layer's rows are joints, then classes, then nobody and the errors.
    joints, known = 3 * len(JOINTS), start.card.activities
    rows = {row: row for row in (*range(joints), -3, -2, -1)} | {
        joints + index: joints + known.index(name)
        for index, name in enumerate(card.activities)
        if name in known
    }
    last_layer = f"decoder.head.{len(network.decoder.head) - 1}."
    tensors = _tensors(start, RHACNET)
    for name, own in network.state_dict().items():
        theirs = tensors.get(name)
        if theirs is not None and name.startswith(last_layer):
            own[list(rows)] = theirs[list(rows.values())]
        elif theirs is not None and theirs.shape == own.shape:
            own.copy_(theirs)
    return network


def starting_close_up(card: Card, start: Weights | None, seed: int) -> CloseUp:
    torch.manual_seed(seed)
    close_up = _close_up(card)
    if not start or start.card.close_up != card.close_up:
        return close_up
    tensors, known = _tensors(start, CLOSE_UP), start.card.activities
    rows = {i: known.index(name) for i, name in enumerate(card.activities) if name in known}
    for name, own in close_up.state_dict().items():
        if name in ("activity.weight", "activity.bias", "pose_activities"):
            own[list(rows)] = tensors[name][list(rows.values())]
        elif tensors[name].shape == own.shape:
            own.copy_(tensors[name])
    return close_up


def _tensors(weights: Weights, network: str) -> dict[str, torch.Tensor]:
    """Weights of format 1 get zeros for the inputs that they never saw, and so act as before."""
    tensors = {name: torch.from_numpy(array) for name, array in weights.arrays_of(network).items()}
    if weights.card.format_version == 1:
        stem, start = "smn.top_stem.0.weight", "decoder.start.weight"
        known, points = tensors[stem].shape[1], math.prod(map(len, INPUT_PATCH_M))
        tensors[stem] = functional.pad(tensors[stem], (0, 0, 0, 0, 0, ROOM_CHANNELS))
        patch, rest = tensors[start].tensor_split([points * known], dim=1)
        patch = functional.pad(patch.unflatten(1, (points, known)), (0, ROOM_CHANNELS))
        tensors[start] = torch.cat([patch.flatten(1), rest], dim=1)
    return tensors


def weights_from(network: RHACNet, card: Card, close_up: CloseUp | None = None) -> Weights:
    """They have no graphs yet."""
    state = network.state_dict() | (close_up.state_dict(prefix=f"{CLOSE_UP}.") if close_up else {})
    arrays = {name: value.float().cpu().numpy().copy() for name, value in state.items()}
    changes = {"format_version": 2, "close_up": card.close_up if close_up else None}
    return Weights(card.model_copy(update=changes), arrays)
