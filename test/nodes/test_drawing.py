import dataclasses

import numpy as np
import pytest
from rclpy.serialization import deserialize_message, serialize_message
from scenes_to_show import full_result
from std_msgs.msg import Header
from support import RADAR

from twmhar_ros.nodes import conversion
from twmhar_ros.nodes.coverage import coverage_from_message, coverage_to_message
from twmhar_ros.nodes.markers import Markers


def sent(message):
    return deserialize_message(serialize_message(message), type(message))


def drawn(namespace):
    markers = sent(Markers().draw(full_result(), RADAR, Header())).markers
    return [marker for marker in markers if marker.ns == namespace]


def corners_m(marker):
    return np.array([(point.x, point.y) for point in marker.points])


def test_a_result_arrives_whole():
    result = dataclasses.replace(full_result(), coverage=None, covered_share=0.5)
    message = sent(conversion.result_to_message(result, Header(), 0))
    np.testing.assert_equal(
        dataclasses.asdict(conversion.result_from_message(message)), dataclasses.asdict(result)
    )


def test_the_grid_is_row_major_in_percent_and_never_rounds_up_to_covered():
    coverage = full_result().coverage
    grid = sent(coverage_to_message(coverage, Header()))

    def at(x_m, y_m):
        origin, cell_m = grid.info.origin.position, grid.info.resolution
        column, row = int((x_m - origin.x) / cell_m), int((y_m - origin.y) / cell_m)
        return grid.data[row * grid.info.width + column]

    assert [at(1, 2.5), at(1, -2.5), at(11, 0), at(15, 0)] == [-1, 95, 94, 10]
    lost = coverage.chance - coverage_from_message(grid).chance
    assert 0 <= lost.min() <= lost.max() < 0.01


def test_the_floor_is_tiled_once_and_the_masked_zone_is_where_it_was_put():
    (zone,) = drawn("masked_zones")
    assert (*corners_m(zone).min(axis=0), *corners_m(zone).max(axis=0)) == (0.5, 2, 2.5, 3)
    triangles = np.vstack([corners_m(each) for each in drawn("coverage")]).reshape(-1, 3, 2)
    assert np.linalg.det(triangles[:, 1:] - triangles[:, :1]).sum() / 2 == pytest.approx(90 - 2)


def test_those_who_are_unsure_look_it():
    unseen, range_only = drawn("people")
    assert unseen.color.a < range_only.color.a and "last seen 42 s" in drawn("labels")[0].text
    assert np.linalg.norm(corners_m(range_only), axis=1) == pytest.approx(6)
    assert drawn("possible_labels")[0].text == "possible person in a masked zone"


def test_the_status_lies_below_the_floor_and_so_clear_of_every_label():
    (status,) = drawn("status")
    height_m = len(status.text.splitlines()) * status.scale.z
    assert status.pose.position.z + height_m / 2 < -0.5 and "weights do not fit" in status.text


def test_whoever_has_left_is_deleted_from_the_picture_once():
    markers, before = Markers(), full_result()
    after = dataclasses.replace(before, occupants=before.occupants[1:])
    pictures = [markers.draw(each, RADAR, Header()).markers for each in (before, after, after)]
    deleted = [
        [each.id for each in picture if (each.ns, each.action) == ("people", each.DELETE)]
        for picture in pictures
    ]
    assert deleted == [[], [before.occupants[0].id], []]
