"""Moves weights between a file's arrays and a network."""

import torch

from twmhar_ros.errors import InputError
from twmhar_ros.rhacnet.network import RHACNet
from twmhar_ros.rhacnet.weights import Card, Weights
from twmhar_ros.skeleton import JOINTS


def network_from(weights: Weights) -> RHACNet:
    card = weights.card
    network = RHACNet(card.architecture, card.grid, len(card.activities))
    try:
        network.load_state_dict(
            {name: torch.from_numpy(array) for name, array in weights.arrays.items()}
        )
    except RuntimeError as error:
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
    for name, own in network.state_dict().items():
        theirs = torch.from_numpy(start.arrays[name]) if name in start.arrays else None
        if theirs is not None and name.startswith(last_layer):
            own[list(rows)] = theirs[list(rows.values())]
        elif theirs is not None and theirs.shape == own.shape:
            own.copy_(theirs)
    return network


def weights_from(network: RHACNet, card: Card) -> Weights:
    return Weights(
        card, {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    )
