"""Moves weights between a file's arrays and a network."""

import math

import torch
from torch.nn import functional

from twmhar_ros.errors import InputError
from twmhar_ros.rhacnet.model.decoder import INPUT_PATCH_M
from twmhar_ros.rhacnet.model.inputs import ROOM_CHANNELS
from twmhar_ros.rhacnet.model.network import RHACNet
from twmhar_ros.rhacnet.weights import Card, Weights
from twmhar_ros.skeleton import JOINTS


def network_from(weights: Weights) -> RHACNet:
    card = weights.card
    network = RHACNet(card.architecture, card.grid, len(card.activities))
    try:
        network.load_state_dict(_tensors(weights))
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
    tensors = _tensors(start)
    for name, own in network.state_dict().items():
        theirs = tensors.get(name)
        if theirs is not None and name.startswith(last_layer):
            own[list(rows)] = theirs[list(rows.values())]
        elif theirs is not None and theirs.shape == own.shape:
            own.copy_(theirs)
    return network


def _tensors(weights: Weights) -> dict[str, torch.Tensor]:
    """Weights of format 1 get zeros for the inputs that they never saw, and so act as before."""
    tensors = {name: torch.from_numpy(array) for name, array in weights.arrays.items()}
    if weights.card.format_version == 1:
        stem, start = "smn.top_stem.0.weight", "decoder.start.weight"
        known, points = tensors[stem].shape[1], math.prod(map(len, INPUT_PATCH_M))
        tensors[stem] = functional.pad(tensors[stem], (0, 0, 0, 0, 0, ROOM_CHANNELS))
        patch, rest = tensors[start].tensor_split([points * known], dim=1)
        patch = functional.pad(patch.unflatten(1, (points, known)), (0, ROOM_CHANNELS))
        tensors[start] = torch.cat([patch.flatten(1), rest], dim=1)
    return tensors


def weights_from(network: RHACNet, card: Card) -> Weights:
    arrays = {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    return Weights(card.model_copy(update={"format_version": 2}), arrays)
