"""What a scenario file says. Whatever it leaves out is drawn from the seed."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from twmhar_ros.radar.description import MAX_PERMITTIVITY, Coordinate, Interval, Point, Radar
from twmhar_ros.settings import Settings

DEMO_SCENARIO = Path(__file__).parents[1] / "data" / "demo.yaml"
MAX_PEOPLE = 12
NO_TAIL_DB = -100.0
# A step that names no posture draws one of these.
POSTURES = {
    "sitting": ("chair", "stool", "floor"),
    "lying": ("supine", "prone", "side"),
    "falling": ("supine", "prone", "side"),
    "crawling": ("hands_and_knees", "belly"),
}
CASUALTY_POSTURES = {
    "sitting": ("slumped", "kneeling"),
    "lying": ("curled",),
    "waving": ("chair", "floor", "slumped", "kneeling", "supine"),
}
Material = Literal[
    "brick", "concrete", "reinforced_concrete", "hollow_block", "wood", "plasterboard", "glass",
    "none",
]  # fmt: skip
Action = Literal["standing", "walking", "sitting", "lying", "crawling", "waving", "falling"]
Split = Literal["train", "validation", "test"]


class Step(Settings):
    """One activity in a person's script. The last step lasts until the end."""

    activity: Action
    duration_s: float = Field(10, ge=0.5, le=86_400)
    still: bool = False  # does nothing but breathe
    posture: str | None = None

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        postures = POSTURES.get(self.activity, ()) + CASUALTY_POSTURES.get(self.activity, ())
        if self.posture is not None and self.posture not in postures:
            choices = ", ".join(postures) or "none"
            raise ValueError(f"posture {self.posture!r}: {self.activity} has {choices}")
        if self.still and self.activity in ("walking", "crawling", "waving"):
            raise ValueError(f"a person cannot be still while {self.activity}")
        return self


class Pause(Settings):
    start_s: float = Field(ge=0)
    duration_s: float = Field(gt=0)


class Person(Settings):
    script: tuple[Step, ...] = ()  # empty: moves about through every activity
    position_m: tuple[Coordinate, Coordinate] | None = None
    heading_deg: float | None = None
    height_m: float | None = Field(None, ge=0.8, le=2.3)
    girth: float | None = Field(None, ge=0.5, le=2)  # against an average build
    breathing_rate_bpm: float | None = Field(None, ge=3, le=80)
    breathing_depth_m: float | None = Field(None, ge=0, le=0.03)
    breathing_wander: float = Field(0, ge=0, le=0.3)  # the rate's standard deviation over its mean
    breathing_pauses: tuple[Pause, ...] = Field((), max_length=1000)
    scattering: Literal["points", "ellipsoids", "flashing", "surface"] | None = None
    motion_folder: Path | None = None
    split: Split = "train"
    # Takes only the trunk and arms from `motion_folder`, captured at this activity.
    gestures: Literal["standing", "sitting", "waving"] | None = None
    enters_s: float = Field(0, ge=0)
    leaves_s: float | None = Field(None, ge=0)
    in_background: bool = False

    @model_validator(mode="after")
    def _captured_motion_is_one_activity(self) -> Self:
        if self.motion_folder and len(self.script) > 1:
            raise ValueError("script: a person with a motion_folder has at most one step")
        if self.gestures and not (self.motion_folder and self.script):
            raise ValueError("gestures: needs a motion_folder, and a script for the legs")
        return self


class Room(Settings):
    y_m: Interval | None = None  # the side walls
    depth_m: float | None = Field(None, gt=0, le=1000)
    height_m: float | None = Field(None, ge=1, le=100)
    bounce: float = Field(1, ge=0, le=1.4)  # scales every floor, ceiling and wall reflection
    furniture: int | None = Field(None, ge=0, le=500)
    moved_furniture: int = Field(0, ge=0, le=20)  # not where the background has it
    # The next four are drawn in a furnished room, and are nothing in a bare one.
    furnished: bool = False
    relays: int | None = Field(None, ge=0, le=50)  # large pieces that pass echoes on
    inner_walls: int | None = Field(None, ge=0, le=4)
    tail_db: float | None = Field(None, ge=NO_TAIL_DB, le=6)  # a leg's diffuse over direct energy
    shade: float | None = Field(None, ge=0, le=2)  # scales how much people shade the room
    fans: int = Field(0, ge=0, le=10)
    machines: int = Field(0, ge=0, le=10)
    curtains: int = Field(0, ge=0, le=10)
    flickering: int = Field(0, ge=0, le=10)


class TrueWall(Settings):
    """The wall as it is, which may differ from the one stated in the radar's description."""

    material: Material | None = None
    thickness_m: float | None = Field(None, gt=0, le=3)
    permittivity: float | None = Field(None, ge=1, le=MAX_PERMITTIVITY)
    loss_db: float | None = Field(None, ge=0, le=200)  # there and back, at the centre frequency
    mismatch: float = Field(0.15, ge=0, le=0.9)  # how far drawn values stray from the stated ones

    @model_validator(mode="after")
    def _a_material_has_its_own_values(self) -> Self:
        if self.material and (self.permittivity, self.loss_db) != (None, None):
            raise ValueError("material: sets the permittivity and loss_db, so leave those out")
        return self


class Vibration(Settings):
    frequency_hz: float = Field(gt=0, le=1000)
    amplitude_m: Point


class Interference(Settings):
    """Noise from another transmitter, in a few samples of each sweep."""

    samples: int = Field(3, ge=1, le=1000)
    level_db: float = Field(0, ge=-100, le=40)  # over the frame's own mean power
    hops: bool = True  # strikes other samples in each frame


class Hardware(Settings):
    # Signal to noise in one frame's image, for 1 square metre at 10 m with no wall.
    snr_db: float | None = Field(None, ge=-50, le=150)
    gain_error_db: float | None = Field(None, ge=0, le=20)
    phase_error_deg: float | None = Field(None, ge=0, le=180)
    jitter_rad: float | None = Field(None, ge=0, le=1)
    drift_rad_s: float | None = Field(None, ge=0, le=1)
    front_to_back_db: float = Field(20, ge=0, le=100)
    vibration: Vibration | None = None
    interference: Interference | None = None


class Reflector(Settings):
    position_m: Point
    rcs_m2: float = Field(1, gt=0, le=1e4)


class SensorMove(Settings):
    start_s: float = Field(ge=0)
    duration_s: float = Field(gt=0)
    by_m: Point


class RadarPose(Settings):
    """Where the radar's axes stand in the room's."""

    position_m: tuple[Coordinate, Coordinate] = (0, 0)
    yaw_deg: float = 0


class Scenario(Settings):
    seed: int = Field(0, ge=0)
    lab_seed: int | None = Field(None, ge=0)  # gives scenarios one room, wall and hardware
    duration_s: float = Field(10, gt=0, le=86_400)
    radar: Radar | Path | None = None  # a description, its file, or the default radar
    radar_pose: RadarPose = RadarPose()
    background_frames: int = Field(40, ge=0, le=10_000)
    people: tuple[Person, ...] = Field((), max_length=MAX_PEOPLE)
    room: Room = Room()
    wall: TrueWall = TrueWall()
    hardware: Hardware = Hardware()
    reflectors: tuple[Reflector, ...] = Field((), max_length=100)  # absent from the background
    sensor_moves: tuple[SensorMove, ...] = Field((), max_length=1000)

    @classmethod
    def load(cls, path: Path | str) -> Self:
        """Paths inside the file are relative to it."""
        scenario, folder = super().load(path), Path(path).parent
        people = tuple(
            person.model_copy(update={"motion_folder": folder / person.motion_folder.expanduser()})
            if person.motion_folder
            else person
            for person in scenario.people
        )
        radar = scenario.radar
        if isinstance(radar, Path):
            radar = Radar.load(folder / radar.expanduser())
        return scenario.model_copy(update={"people": people, "radar": radar})

    def load_radar(self) -> Radar:
        if isinstance(self.radar, Path):
            return Radar.load(self.radar)
        return self.radar or Radar.default()
