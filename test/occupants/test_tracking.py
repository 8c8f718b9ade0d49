import numpy as np
from hypothesis import given, strategies

from twmhar_ros.detection.detections import Detection
from twmhar_ros.evaluation.scoring import SceneScore, match_on_floor
from twmhar_ros.evaluation.summary import summarise
from twmhar_ros.occupants.results import Occupant, Result, Status
from twmhar_ros.occupants.tracker import Tracker
from twmhar_ros.skeleton import ACTIVITIES, Skeleton


def seen(x_m, y_m, probability=0.99, **chances):
    likelihood = np.array([chances.get(name, 0.0) for name in ACTIVITIES])
    return Detection(probability, np.array([x_m, y_m, 0.9]), np.full(3, 0.08), likelihood)


@given(strategies.integers(0, 1000))
def test_ids_and_velocities_survive_a_crossing_in_which_one_person_is_hidden(seed):
    rng, tracker = np.random.default_rng(seed), Tracker(ACTIVITIES)
    for time_s in np.arange(-3, 3, 0.05):
        places_m = rng.normal([(6 + time_s, 0.15), (6 - time_s, -0.15)], 0.04)
        people = tracker.update(
            [seen(*place_m, walking=1) for place_m in places_m[: 1 + (abs(time_s) > 0.2)]], 0.05
        )
    assert [each.id for each in people] == [1, 2]
    np.testing.assert_allclose(
        [each.track.velocity_m_s for each in people], [(1, 0), (-1, 0)], atol=0.3
    )


def test_a_brief_or_doubtful_detection_is_never_reported():
    tracker = Tracker(ACTIVITIES)
    for frame in range(200):
        assert not tracker.update(
            [seen(3, 0, 0.4, lying=1), *[seen(8, 0, lying=1)] * (frame % 50 < 3)], 0.05
        )


def test_someone_at_rest_who_fades_for_a_while_keeps_their_id():
    tracker = Tracker(ACTIVITIES)
    for frame in range(1000):
        people = tracker.update([] if 400 < frame < 800 else [seen(5, 1, lying=1)], 0.05)
        assert not (500 < frame < 800 and people)
    assert [each.id for each in people] == [1]


def test_weak_evidence_does_not_flicker_and_strong_evidence_acts_within_a_second():
    rng, tracker, names = np.random.default_rng(0), Tracker(ACTIVITIES), []
    for frame in range(220):
        share = rng.uniform(0.3, 0.9)
        chances = {"standing": share, "sitting": 1 - share} if frame < 200 else {"lying": 1}
        names += [each.activity.name for each in tracker.update([seen(5, 0, **chances)], 0.05)]
    assert set(names[20:-20]) == {"standing"}
    assert names[-1] == "lying"


def test_scoring_prefers_more_pairs_to_nearer_ones():
    assert match_on_floor(np.array([[0, 0], [0.7, 0]]), np.array([[0.1, 0], [-0.6, 0]])) == [
        (0, 1),
        (1, 0),
    ]


def test_scoring_counts_misses_ghosts_and_wrongly_clear():
    def occupant(x_m, activity):
        place_m = np.array([x_m, 0, 0])
        return Occupant(
            1, place_m, place_m, np.eye(3), 1, activity, {}, np.tile(place_m, (17, 1)), 13.0, 1, 0
        )

    score, truth_m = SceneScore(1, [12.0]), np.tile([5.0, 0, 0], (17, 1))
    frames = [
        (),
        (occupant(5.1, "lying"),),
        (occupant(5.1, "sitting"), occupant(9, "lying")),
        (occupant(6, "lying"),),
        (occupant(5.1, "lying"),),
    ]
    for time_s, occupants in enumerate(frames):
        score.add(time_s, Result(Status.OK, (), occupants), {0: Skeleton(truth_m, "lying")})
    expected = {
        "accuracy": 0.5,
        "found": 0.75,
        "precision": 0.5,
        "misses": 1,
        "false_per_frame": 0.5,
        "wrongly_clear": 1,
        "position_error_m": 0.1,
        "joint_error_m": 0.1,
        "rate_error_bpm": 1,
    }
    assert {key: summarise([score], 1)[key] for key in expected} == expected
