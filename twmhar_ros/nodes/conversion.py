"""Between the core's objects and our own messages."""

import array
import functools
import math

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import Header

from twmhar_ros import msg
from twmhar_ros.errors import InputError
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.heatmaps import HORIZONTAL_MAPS, VERTICAL_MAPS, Heatmaps
from twmhar_ros.occupants.results import (
    Event,
    Occupant,
    PossiblePerson,
    Result,
    Status,
    Whereabouts,
)
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import BackgroundChange
from twmhar_ros.skeleton import People


def _earlier(stamp: Time, by_s: float) -> Time:
    sec, nanosec = divmod(max(0, stamp.sec * 10**9 + stamp.nanosec - round(by_s * 1e9)), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def floats(values: np.ndarray) -> array.array:
    """Any other container is checked element by element."""
    return array.array("f", values.tobytes())


def points(values_m: np.ndarray) -> list[Point]:
    return [
        Point(x=x, y=y, z=z) for x, y, z in np.reshape(values_m, (-1, 3)).astype(float).tolist()
    ]


def _coordinates(messages: list[Point]) -> np.ndarray:
    return np.array([(point.x, point.y, point.z) for point in messages])


def _shaped(values: array.array, shape: tuple[int, ...], name: str) -> np.ndarray:
    if len(values) != math.prod(shape):
        raise InputError(
            f"{name} holds {len(values)} values, where {' x '.join(map(str, shape))} are due"
        )
    return np.frombuffer(values, np.float32).reshape(shape)


@functools.lru_cache(maxsize=4)
def parse_radar(description: str) -> Radar:
    return Radar.from_yaml(description, "the radar's description")


def frame_to_message(
    samples: np.ndarray, sequence: int, header: Header, simulated: bool
) -> msg.RadarFrame:
    """`samples` is complex64."""
    tx, rx, count = samples.shape
    return msg.RadarFrame(
        header=header,
        simulated=simulated,
        sequence=sequence,
        transmitters=tx,
        receivers=rx,
        samples=count,
        iq=floats(samples),
    )


def frame_from_message(message: msg.RadarFrame) -> np.ndarray:
    return _shaped(message.iq, (message.transmitters, message.receivers, message.samples, 2), "iq")


def background_from_info(message: msg.RadarInfo, radar: Radar) -> list[np.ndarray] | None:
    return (
        [_shaped(message.background_iq, (*radar.frame_shape, 2), "background_iq")]
        if message.background_iq
        else None
    )


def background_to_message(change: BackgroundChange, header: Header) -> msg.RadarFrame:
    """The change is to one frame, or to none."""
    samples = change.frames[0] if change.frames else np.zeros((0, 0, 0), np.complex64)
    return frame_to_message(samples, 0, header, simulated=False)


def background_from_message(message: msg.RadarFrame) -> BackgroundChange:
    return BackgroundChange([frame_from_message(message)] if len(message.iq) else None)


def heatmaps_to_message(
    heatmaps: Heatmaps, description: str, frame: msg.RadarFrame
) -> msg.Heatmaps:
    return msg.Heatmaps(
        header=frame.header,
        simulated=frame.simulated,
        sequence=frame.sequence,
        radar=description,
        cells=heatmaps.grid.cells,
        horizontal_names=HORIZONTAL_MAPS,
        horizontal=floats(heatmaps.horizontal),
        vertical_names=VERTICAL_MAPS,
        vertical=floats(heatmaps.vertical),
        frame_count=heatmaps.frame_count,
        age_s=heatmaps.age_s,
        resets=heatmaps.resets,
        noise_floor=heatmaps.noise_floor,
        has_background=heatmaps.has_background,
        sensor_moving=heatmaps.sensor_moving,
        faults=heatmaps.faults,
        scenes=heatmaps.scenes,
        echoes=floats(heatmaps.echoes),
        echo_noise_power=heatmaps.echo_noise_power,
        background_echoes=[]
        if heatmaps.background_echoes is None
        else floats(heatmaps.background_echoes),
    )


def heatmaps_from_message(message: msg.Heatmaps) -> Heatmaps:
    if (tuple(message.horizontal_names), tuple(message.vertical_names)) != (
        HORIZONTAL_MAPS,
        VERTICAL_MAPS,
    ):
        raise InputError("the heatmaps are not those that this version makes")
    cells = x, y, z = [int(count) for count in message.cells]
    horizontal = _shaped(message.horizontal, (len(HORIZONTAL_MAPS), x, y), "horizontal")
    vertical = _shaped(message.vertical, (len(VERTICAL_MAPS), x, z), "vertical")
    radar = parse_radar(message.radar)
    echoes = _shaped(message.echoes, (*radar.frame_shape, 2), "echoes")
    total, background = horizontal.sum() + vertical.sum() + echoes.sum(), None
    if len(message.background_echoes):
        pairs = _shaped(message.background_echoes, echoes.shape, "background_echoes")
        total, background = total + pairs.sum(), pairs.view(np.complex64)[..., 0]
    if not np.isfinite(total + message.age_s + message.echo_noise_power):
        raise InputError("the heatmaps hold NaN or infinity")
    return Heatmaps(
        grid=Grid.from_values({"area": radar.area, "cells": cells}, "heatmaps"),
        horizontal=horizontal,
        vertical=vertical,
        frame_count=message.frame_count,
        age_s=message.age_s,
        noise_floor=message.noise_floor,
        has_background=message.has_background,
        resets=message.resets,
        sensor_moving=message.sensor_moving,
        faults=tuple(message.faults),
        scenes=message.scenes,
        echoes=echoes.view(np.complex64)[..., 0],
        echo_noise_power=message.echo_noise_power,
        background_echoes=background,
    )


def result_to_message(result: Result, header: Header, sequence: int) -> msg.OccupantArray:
    return msg.OccupantArray(
        header=header,
        status=result.status.value,
        reasons=result.reasons,
        simulated=result.simulated,
        sequence=sequence,
        occupants=[_occupant_to_message(occupant, header.stamp) for occupant in result.occupants],
        possible_people=[
            msg.PossiblePerson(
                position=points(each.position_m)[0],
                position_covariance=each.covariance_m2.astype(float).ravel(),
                whereabouts=each.whereabouts.value,
            )
            for each in result.possible_people
        ],
        covered_share=float(result.covered_share),
        waiting_helps=bool(result.waiting_helps),
        notices=result.notices,
    )


def _occupant_to_message(occupant: Occupant, stamp: Time) -> msg.PersonActivity:
    x, y, z = occupant.velocity_m_s.tolist()
    return msg.PersonActivity(
        id=occupant.id,
        confidence=occupant.confidence,
        position=points(occupant.position_m)[0],
        velocity=Vector3(x=x, y=y, z=z),
        position_covariance=occupant.covariance_m2.astype(float).ravel(),
        activity=occupant.activity,
        activity_names=list(occupant.activity_probabilities),
        activity_probabilities=array.array("f", occupant.activity_probabilities.values()),
        keypoints=[] if occupant.keypoints_m is None else points(occupant.keypoints_m),
        breathing_rate_bpm=math.nan
        if occupant.breathing_rate_bpm is None
        else occupant.breathing_rate_bpm,
        heading_rad=math.nan if occupant.heading_rad is None else float(occupant.heading_rad),
        heading_confidence=float(occupant.heading_confidence),
        age_s=occupant.age_s,
        last_seen=_earlier(stamp, occupant.unseen_s),
        unseen_s=float(occupant.unseen_s),
        range_m=float(occupant.range_m),
        moving=bool(occupant.moving),
        breath_trace=array.array("f", occupant.breath_trace),
        breath_step_s=float(occupant.breath_step_s),
    )


def result_from_message(message: msg.OccupantArray) -> Result:
    occupants = tuple(
        Occupant(
            id=person.id,
            position_m=_coordinates([person.position])[0],
            velocity_m_s=_coordinates([person.velocity])[0],
            covariance_m2=np.reshape(person.position_covariance, (3, 3)),
            confidence=person.confidence,
            activity=person.activity,
            activity_probabilities=dict(
                zip(person.activity_names, person.activity_probabilities, strict=False)
            ),
            keypoints_m=_coordinates(person.keypoints) if person.keypoints else None,
            breathing_rate_bpm=None
            if math.isnan(person.breathing_rate_bpm)
            else person.breathing_rate_bpm,
            age_s=person.age_s,
            unseen_s=person.unseen_s,
            range_m=person.range_m,
            moving=person.moving,
            breath_trace=tuple(person.breath_trace),
            breath_step_s=person.breath_step_s,
        )
        for person in message.occupants
    )
    possible_people = tuple(
        PossiblePerson(
            _coordinates([each.position])[0],
            np.reshape(each.position_covariance, (3, 3)),
            Whereabouts(each.whereabouts),
        )
        for each in message.possible_people
    )
    return Result(
        Status(message.status),
        tuple(message.reasons),
        occupants,
        simulated=message.simulated,
        possible_people=possible_people,
        covered_share=message.covered_share,
        waiting_helps=message.waiting_helps,
        notices=tuple(message.notices),
    )


def event_to_message(event: Event, header: Header, simulated: bool) -> msg.OccupantEvent:
    return msg.OccupantEvent(
        header=header,
        simulated=simulated,
        kind=event.kind.value,
        id=event.occupant_id,
        position=points(event.position_m)[0],
        activity=event.activity,
    )


def skeletons_to_message(
    people: People, header: Header, simulated: bool, sequence: int
) -> msg.SkeletonArray:
    skeletons = [
        msg.Skeleton(id=person, keypoints=points(skeleton.keypoints_m), activity=skeleton.activity)
        for person, skeleton in people.items()
    ]
    return msg.SkeletonArray(
        header=header, simulated=simulated, sequence=sequence, skeletons=skeletons
    )
