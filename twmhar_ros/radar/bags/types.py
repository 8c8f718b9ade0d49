"""Our message types, for the rosbags library."""

import functools
from pathlib import Path

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

FRAME, INFO, SKELETON, SKELETONS = (
    f"twmhar_ros/msg/{name}" for name in ("RadarFrame", "RadarInfo", "Skeleton", "SkeletonArray")
)
FRAMES_TOPIC, INFO_TOPIC, BACKGROUND_TOPIC = "radar/frames", "radar/info", "radar/background"
SKELETONS_TOPIC, LABELS_TOPIC = "mocap/skeletons", "labels"


@functools.cache
def typestore() -> Typestore:
    store = get_typestore(Stores.ROS2_JAZZY)
    for name in (FRAME, INFO, SKELETON, SKELETONS):
        definition = Path(__file__).parents[2] / "data" / f"{Path(name).name}.msg"
        store.register(get_types_from_msg(definition.read_text(), name))
    return store
