"""What the `search` node and a survey file both take."""

import math

from pydantic import Field, field_validator

from twmhar_ros.search.poses import PoseError
from twmhar_ros.settings import Settings

# The joined coverage is one grid, so a search is of bounded size.
MAX_SPAN_M = 500.0
# x low, x high, y low, y high on the map.
Rectangle = tuple[float, float, float, float]


class SearchSettings(Settings):
    area_m: tuple[float, ...] = Field(
        (), description="The area to search, on the map: x low, x high, y low, y high"
    )
    pose_error_m: float = Field(
        PoseError.place_m, ge=0, le=10, description="A parking place's deviation on each axis"
    )
    pose_error_deg: float = Field(
        math.degrees(PoseError.heading_rad),
        ge=0,
        le=45,
        description="A parking heading's deviation",
    )

    @field_validator("area_m")
    @classmethod
    def _is_a_rectangle(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        sides_m = (high - low for low, high in zip(values[::2], values[1::2], strict=False))
        if len(values) not in (0, 4) or not all(0 < side_m <= MAX_SPAN_M for side_m in sides_m):
            raise ValueError(
                f"expected x low, x high, y low and y high, up to {MAX_SPAN_M:.0f} m apart"
            )
        return values

    @property
    def rectangle_m(self) -> Rectangle | None:
        area_m = self.area_m
        return (area_m[0], area_m[1], area_m[2], area_m[3]) if area_m else None

    @property
    def pose_error(self) -> PoseError:
        return PoseError(self.pose_error_m, math.radians(self.pose_error_deg))
