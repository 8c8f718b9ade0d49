"""The orders in which the card and its recorders put I and Q."""

from typing import Literal, get_args

# Each is followed by the one with I and Q swapped.
Order = Literal[
    "iiqq", "qqii", "iq", "qi", "four_lanes", "four_lanes_swapped", "four_lanes_iq", "four_lanes_qi"
]
ORDERS: tuple[Order, ...] = get_args(Order)
# How many values of I come in a row, before as many of Q.
RUN_LENGTHS = dict(zip(ORDERS, (2, 2, 1, 1, 4, 4, 1, 1), strict=True))


def order_of(*, four_lanes: bool, reordered: bool, q_first: bool) -> Order:
    """`reordered`: the recorder puts each I beside its Q before it writes."""
    return ORDERS[4 * four_lanes + 2 * reordered + q_first]


def swapped(order: Order) -> Order:
    return ORDERS[ORDERS.index(order) ^ 1]
