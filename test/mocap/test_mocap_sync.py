import json

import numpy as np
import pytest
from hypothesis import given, settings, strategies
from mocap_files import TO_RADAR, in_capture_axes, write_c3d
from support import person, refusal, scene, shared, twmhar

from twmhar_ros.mocap.alignment import Alignment
from twmhar_ros.mocap.anatomy import transformed
from twmhar_ros.mocap.matching import SkeletonMatcher
from twmhar_ros.mocap.take import Take
from twmhar_ros.simulation.export import write_simulation
from twmhar_ros.skeleton import Skeleton


def capture(time_s):
    return {7: Skeleton(np.full((17, 3), 2.0 * time_s), "walking")}


@given(strategies.randoms(use_true_random=False))
def test_skeletons_are_interpolated_to_each_frame_whatever_order_they_come_in(random):
    matcher, times_s = SkeletonMatcher(0.1, 2.0, "shared", 100), list(np.arange(0, 1, 1 / 120))
    random.shuffle(times_s)
    for frame_s in np.arange(0.01, 0.9, 0.05):
        matcher.add_frame(100 + frame_s, frame_s)
    matches = []
    for time_s in times_s:
        matcher.add_capture(time_s, capture(time_s))
        matches += matcher.matched()
    assert len(matches) == 18
    for frame_s, people in matches:
        assert people[7].keypoints_m[0, 0] == pytest.approx(2 * frame_s, abs=1e-3)


def test_only_short_gaps_are_bridged_in_a_stream_a_person_or_a_joint():
    matcher, matched = SkeletonMatcher(0.1, 0.2, "shared"), {}
    for tick in range(400):
        people = {} if 252 > tick > 248 or tick > 350 else capture(tick / 100)
        if 48 < tick < 53 or 190 < tick < 215:
            people[7].keypoints_m[3] = np.nan
        if not 100 <= tick < 150:
            matcher.add_capture(tick / 100, people)
        if not tick % 5:
            matcher.add_frame(tick / 100, tick)
        matched |= dict(matcher.matched())
    assert (set(range(0, 400, 5)) - set(matched), matcher.unmatched_frames) == (
        set(range(100, 150, 5)),
        10,
    )
    for tick in (50, 250):
        np.testing.assert_allclose(matched[tick][7].keypoints_m, tick / 50)
    assert np.flatnonzero(np.isnan(matched[200][7].keypoints_m[:, 0])) == [3]
    assert matched[360] == {}


@settings(max_examples=5)
@given(strategies.floats(1, 1e9), strategies.floats(-300, 300), strategies.integers(0, 99))
def test_a_drifting_clock_that_restarts_is_followed_through_late_and_lost_messages(
    offset_s, drift_ppm, seed
):
    rng, matcher, events = np.random.default_rng(seed), SkeletonMatcher(), []
    for rate_hz, kind in ((20, "frame"), (60, "capture")):
        for time_s in np.arange(rng.random() / 60, 50, 1 / rate_hz):
            late_s = rng.exponential(0.002) + 0.2 * (rng.random() < 0.03 and kind == "capture")
            events += [(time_s + late_s, kind, time_s)] * (rng.random() > 0.02)
    errors_s = {}
    for arrival_s, kind, time_s in sorted(events):
        if kind == "frame":
            matcher.add_frame(offset_s + time_s, time_s, arrival_s)
        else:
            own_s = (time_s % 40) * (1 - 1e-6 * drift_ppm)
            matcher.add_capture(own_s, capture(time_s), arrival_s)
        errors_s |= {t: people[7].keypoints_m[0, 0] / 2 - t for t, people in matcher.matched()}
        if time_s < 39:
            drift = matcher.clock.drift
    assert np.abs(list(errors_s.values())).max() < 0.005
    assert len(errors_s) > 0.92 * 1000
    assert max(errors_s) > 49
    assert 1e6 * drift == pytest.approx(drift_ppm, abs=30)


def aligned(capsys, *arguments):
    capsys.readouterr()
    twmhar("align", *arguments, "--json")
    return Alignment(**json.loads(capsys.readouterr().out))


def shift_m(alignment, truth, take):
    """Where the person walked."""
    pelvis_m = take.keypoints_m[:, 0, 0]
    return np.nanmax(
        np.linalg.norm(alignment.apply(pelvis_m) - transformed(truth, pelvis_m), axis=1)
    )


def test_a_walk_from_another_simulator_is_aligned_within_50_ms_and_10_cm(capsys):
    folder = shared("recordings/lab-walk")
    found, truth = (
        aligned(capsys, folder, folder / "mocap.trc"),
        Alignment.load(folder / "alignment.json"),
    )
    assert found.clock_offset_s == pytest.approx(truth.clock_offset_s, abs=0.05)
    assert shift_m(found, truth.transform, Take.load(folder / "mocap.trc")) < 0.1


def recorded(folder, *people, **values):
    simulator = scene(*people, duration_s=12, background_frames=0, **values)
    write_simulation(folder, simulator, simulator)
    return in_capture_axes(np.load(folder / "truth.npz")["keypoints"])


def test_a_walk_is_aligned_and_another_takes_capture_is_refused(tmp_path, capsys):
    walker = person("walking", 5, 1, scattering="ellipsoids")
    poses_m = recorded(tmp_path / "walk", walker, room={"fans": 1})
    path = write_c3d(tmp_path / "walk.c3d", poses_m[30:], 20)
    found = aligned(capsys, tmp_path / "walk", path, "--picture", tmp_path / "walk.png")
    assert found.clock_offset_s == pytest.approx(1.5, abs=0.03)
    assert shift_m(found, TO_RADAR, Take.load(path)) < 0.12
    assert (tmp_path / "walk.png").read_bytes().startswith(b"\x89PNG")
    other_m = recorded(tmp_path / "other", walker, seed=5)
    for wrong_m in (other_m, np.tile(poses_m[:1], (240, 1, 1, 1)), poses_m[:40]):
        message = refusal(capsys, "align", tmp_path / "walk", write_c3d(path, wrong_m, 20))
        assert "best fit explains only" in message or "Walk for 10 s" in message


def test_with_known_axes_the_clock_of_a_crowded_take_is_found(tmp_path, capsys):
    people = person("waving", 3, -1), person("walking", 5, 1), person("walking", 9, 0)
    path = write_c3d(
        tmp_path / "take.c3d", recorded(tmp_path / "take", *people)[:200], 20, first_frame=900
    )
    (tmp_path / "known.json").write_text(Alignment(mocap_to_radar=TO_RADAR.tolist()).to_json())
    assert "holds 3 people" in refusal(capsys, "align", tmp_path / "take", path)
    found = aligned(capsys, tmp_path / "take", path, "--known", tmp_path / "known.json")
    assert found.clock_offset_s == pytest.approx(-45, abs=0.03)
