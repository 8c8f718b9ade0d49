"""Moves weights between a file's arrays and a network."""

import torch

from twmhar_ros.errors import InputError
from twmhar_ros.rhacnet.network import RHACNet
from twmhar_ros.rhacnet.weights import Card, Weights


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


def weights_from(network: RHACNet, card: Card) -> Weights:
    return Weights(
        card, {name: value.cpu().numpy() for name, value in network.state_dict().items()}
    )
