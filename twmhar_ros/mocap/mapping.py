"""Turns named markers or bones into people with our 17 joints."""

import functools
import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator
from ruamel.yaml import YAML

from twmhar_ros.errors import InputError
from twmhar_ros.settings import Settings
from twmhar_ros.skeleton import JOINTS

PRESETS_FILE = Path(__file__).parents[1] / "data" / "mocap_presets.yaml"
# A group with this many joints is a person with some missing, and not a prop.
PERSON_JOINTS = 6
Weight = Annotated[float, Field(gt=0)]
Recipe = str | tuple[str, ...] | dict[str, Weight] | None
_BETWEEN_OTHERS: dict[str, Recipe] = {
    "pelvis": ("left_hip", "right_hip"),
    "thorax": ("left_shoulder", "right_shoulder"),
    "spine": ("pelvis", "thorax"),
    "neck": {"thorax": 0.65, "head": 0.35},
}


class Mapping(Settings):
    """What a mapping file says. Whatever it leaves out is worked out from the capture."""

    preset: str | None = None
    joints: dict[str, Recipe] = Field(default_factory=dict)  # null: never seen
    units: str | Weight | None = None  # a name, or metres for each unit
    up: Literal["x", "y", "z", "-x", "-y", "-z"] | None = None
    flip: Literal["x", "y", "z"] | None = None

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        if self.preset is not None and self.preset not in presets():
            raise ValueError(f"preset {self.preset!r} is not one of {', '.join(presets())}")
        if unknown := self.joints.keys() - set(JOINTS):
            raise ValueError(f"joints: {', '.join(sorted(unknown))} not in {', '.join(JOINTS)}")
        return self

    def flipped(self, joints: np.ndarray) -> np.ndarray:
        return joints * np.array([-1 if axis == self.flip else 1 for axis in "xyz"], np.float32)


@functools.cache
def presets() -> dict[str, dict[str, Recipe]]:
    def on_side(recipe: Recipe, side: str) -> Recipe:
        return {n.format(S=side[0], Side=side): w for n, w in _weights(recipe).items()}

    return {
        name: {
            joint.replace("left", side.lower()): on_side(recipe, side)
            for joint, recipe in joints.items()
            for side in ("Left", "Right")
        }
        for name, joints in YAML(typ="safe").load(PRESETS_FILE).items()
    }


@dataclass(frozen=True)
class Body:
    """For each joint, the weight of each marker column. A joint with none is never seen."""

    name: str
    preset: str
    columns: dict[str, dict[int, float]]

    def joints(self, positions: np.ndarray) -> np.ndarray:
        """From `[..., markers, 3]` to `[..., 17, 3]`. One hidden marker hides its joint."""
        joints = np.full((*positions.shape[:-2], len(JOINTS), 3), np.nan, np.float32)
        for index, joint in enumerate(JOINTS):
            if weights := self.columns[joint]:
                joints[..., index, :] = list(weights.values()) @ positions[..., list(weights), :]
        return joints


def find_bodies(names: list[str], mapping: Mapping) -> list[Body]:
    """People are told apart by a prefix, as in `Ann:LASI`, `Ann_Hip` or `Ann Hips`."""
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for column, name in enumerate(names):
        for start in (0, *(mark.end() for mark in re.finditer("[:_ ]", name))):
            groups[name[: max(0, start - 1)]].setdefault(name[start:].casefold(), column)
    choices = [mapping.preset] if mapping.preset else list(presets())
    best = [
        max(
            (_resolve(prefix, markers, preset, mapping) for preset in choices),
            key=lambda body: len(body.columns),
        )
        for prefix, markers in groups.items()
    ]
    people = [body for body in best if sum(map(bool, body.columns.values())) >= PERSON_JOINTS]
    for body in people or [max(best, key=lambda b: len(b.columns), default=Body("", "", {}))]:
        if not people or len(body.columns) < len(JOINTS):
            missing = [joint for joint in JOINTS if joint not in body.columns]
            raise InputError(
                f"{body.name or 'it'} is not a whole body: missing {', '.join(missing)}. A mapping "
                f"file can make joints from its markers: {', '.join(names[:60]) or 'it has none'}"
            )
    return people


def _weights(recipe: Recipe) -> dict[str, float]:
    if isinstance(recipe, dict):
        return recipe
    return dict.fromkeys([recipe] if isinstance(recipe, str) else recipe or (), 1.0)


def _resolve(prefix: str, markers: dict[str, int], preset: str, mapping: Mapping) -> Body:
    recipes = _BETWEEN_OTHERS | presets()[preset] | mapping.joints
    columns: dict[str, dict[int, float]] = {}
    # A joint may be made of joints, and each pass settles one more layer.
    for _ in _BETWEEN_OTHERS:
        for joint in recipes.keys() - columns.keys():
            weights = _weights(recipes[joint])
            derived = recipes[joint] is _BETWEEN_OTHERS.get(joint)
            parts = [
                {markers[name.casefold()]: 1.0}
                if name.casefold() in markers and not derived
                else columns.get(name)
                for name in weights
            ]
            if None not in parts:
                columns[joint] = _blend(parts, list(weights.values())) if all(parts) else {}
    return Body(prefix, preset, columns)


def _blend(parts: list, weights: list[float]) -> dict[int, float]:
    blended: dict[int, float] = defaultdict(float)
    for part, weight in zip(parts, weights, strict=True):
        for column, share in part.items():
            blended[column] += share * weight / sum(weights)
    return dict(blended)
