"""Decides which recordings are held out. Neighbouring frames are alike, so none is ever divided."""

from collections.abc import Sequence

from twmhar_ros.errors import InputError
from twmhar_ros.simulation.scenario import Split

HOLD_OUT_EVERY = 5


def assign_splits(
    members: Sequence[set[str]],
    stated: Sequence[Split | None],
    validation: Sequence[str] | None,
    test: Sequence[str],
) -> list[Split | None]:
    """`members` names each recording, or its people. None is for one that mixes two splits."""
    names = list(dict.fromkeys(name for each in members for name in sorted(each)))
    if unknown := {*(validation or ()), *test} - set(names):
        raise InputError(
            f"cannot hold out {', '.join(sorted(unknown))}: there are {', '.join(names)}"
        )
    if both := set(validation or ()) & set(test):
        raise InputError(f"{', '.join(sorted(both))} is in both validation and test")
    split_of: dict[str, Split] = {}
    for each, split in zip(members, stated, strict=True):
        split_of |= {name: split for name in each if split}
    split_of |= dict.fromkeys(test, "test")
    if validation is None and "validation" not in stated:
        free = [name for name in names if name not in split_of]
        validation = free[:0:-HOLD_OUT_EVERY]
    split_of |= dict.fromkeys(validation or (), "validation")
    splits = [
        {split_of.get(name, "train") for name in each} | ({split} if split else set()) or {"train"}
        for each, split in zip(members, stated, strict=True)
    ]
    return [each.pop() if len(each) == 1 else None for each in splits]
