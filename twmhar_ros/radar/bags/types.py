"""Our message types, for the rosbags library."""

import functools
from pathlib import Path

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

FRAME, INFO, SKELETON, SKELETONS = (
    f"twmhar_ros/msg/{name}" for name in ("RadarFrame", "RadarInfo", "Skeleton", "SkeletonArray")
)
ZONES = "twmhar_ros/msg/MaskedZones"
FRAMES_TOPIC, INFO_TOPIC, BACKGROUND_TOPIC = "radar/frames", "radar/info", "radar/background"
MOVEMENT_TOPIC, ZONES_TOPIC = "radar/movement", "radar/masked_zones"
SKELETONS_TOPIC, LABELS_TOPIC = "mocap/skeletons", "labels"


@functools.cache
def typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    for name in (FRAME, INFO, SKELETON, SKELETONS, ZONES):
        definition = Path(__file__).parents[2] / "data" / f"{Path(name).name}.msg"
        store.register(get_types_from_msg(definition.read_text(), name))
    return store
