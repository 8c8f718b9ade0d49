"""How a capture's clock and axes map onto the radar's."""

import json
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from twmhar_ros.mocap.anatomy import transformed
from twmhar_ros.mocap.take import Take
from twmhar_ros.settings import Settings
from twmhar_ros.skeleton import People, Skeleton

Row = tuple[float, float, float, float]


class Alignment(Settings):
    clock_offset_s: float = 0.0  # radar time minus mocap time, at mocap time 0
    clock_drift_ppm: float = Field(0.0, ge=-1e4, le=1e4)  # how fast that offset grows
    mocap_to_radar: tuple[Row, Row, Row, Row] = (
        (1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1),
    )  # fmt: skip
    # How good the fit was, if `twmhar align` made it.
    residual_m: float | None = None
    clock_offset_error_s: float | None = None
    overlap_s: float | None = None

    @model_validator(mode="after")
    def _is_rigid(self) -> Self:
        rotation, last_row = self.transform[:3, :3], self.transform[3]
        turns = np.allclose(rotation @ rotation.T, np.eye(3), atol=0.01)
        if not (turns and np.linalg.det(rotation) > 0 and np.allclose(last_row, [0, 0, 0, 1])):
            raise ValueError("mocap_to_radar is not a rotation and a shift, with 0 0 0 1 below")
        return self

    @property
    def transform(self) -> np.ndarray:
        return np.array(self.mocap_to_radar, float)

    def to_json(self) -> str:
        return json.dumps(self.model_dump(exclude_none=True))

    def apply(self, points_m: np.ndarray) -> np.ndarray:
        return transformed(self.transform, points_m)

    def in_radar_axes(self, people: People) -> People:
        return {
            person: Skeleton(self.apply(each.keypoints_m), each.activity)
            for person, each in people.items()
        }

    def people_at(self, take: Take, radar_time_s: float) -> People | None:
        people = take.at((radar_time_s - self.clock_offset_s) / (1 + 1e-6 * self.clock_drift_ppm))
        return None if people is None else self.in_radar_axes(people)
