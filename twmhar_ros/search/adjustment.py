"""Corrects the scans' poses against each other, by the people whom they have in common.

One error of pose moves all of a scan's people together. Joining each person's sightings alone
ignores that, so this solves for all places and poses at once, by least squares.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import spsolve

from twmhar_ros.search.fusion import BODY_M, Fusion, is_arc
from twmhar_ros.search.records import Sighting

# Keeps the equations solvable where poses are said to be exact.
LEAST_ERROR = 1e-4


def adjustable(fusion: Fusion, known: list[Sighting]) -> bool:
    return not any(
        each.travelling or is_arc(each) or not fusion.scans[each.scan_id].trusted for each in known
    )


def corrections_m(fusion: Fusion, people: dict[int, list[Sighting]]) -> dict[int, np.ndarray]:
    """What to add to each person's joined place. Each has one sighting from each viewpoint."""
    sightings = [each for known in people.values() for each in known]
    if max(map(len, people.values()), default=0) < 2:
        return {}
    scans = [fusion.scans[each.scan_id] for each in sightings]
    person = np.repeat(np.arange(len(people)), [len(known) for known in people.values()])
    viewpoint = np.unique([scan.viewpoint for scan in scans], return_inverse=True)[1]
    poses = np.array([(scan.pose.x_m, scan.pose.y_m, scan.pose.yaw_rad) for scan in scans])
    cosine, sine = np.cos(poses[:, 2]), np.sin(poses[:, 2])
    turn = np.moveaxis(np.array([[cosine, -sine], [sine, cosine]]), -1, 0)
    offset_m = np.einsum("nij,nj->ni", turn, [each.place_m for each in sightings])
    joined_m = np.array([fusion.join(known).place_m for known in people.values()])
    surprise_m = poses[:, :2] + offset_m - joined_m[person]

    # A sighting's surprise is its person's correction, plus its pose's error in x, y and yaw.
    slopes = np.zeros((len(sightings), 2, 5))
    slopes[:, :, :2] = slopes[:, :, 2:4] = np.eye(2)
    slopes[:, :, 4] = offset_m[:, ::-1] * (-1, 1)
    first_pose = 2 * len(people)
    unknowns = np.hstack(
        [2 * person[:, None] + np.arange(2), first_pose + 3 * viewpoint[:, None] + np.arange(3)]
    )
    noise_m2 = np.array([each.covariance_m2 for each in sightings]) + BODY_M**2 * np.eye(2)
    weighted = slopes.swapaxes(1, 2) @ turn @ np.linalg.inv(noise_m2) @ turn.swapaxes(1, 2)
    rows, columns = np.broadcast_arrays(unknowns[:, :, None], unknowns[:, None, :])
    normal = sparse.coo_array(((weighted @ slopes).ravel(), (rows.ravel(), columns.ravel())))
    error = fusion.pose_error
    errors = np.maximum([error.place_m, error.place_m, error.heading_rad], LEAST_ERROR)
    prior = np.concatenate([np.zeros(first_pose), np.tile(errors**-2, viewpoint.max() + 1)])
    pull = np.bincount(unknowns.ravel(), (weighted @ surprise_m[..., None]).ravel())
    solution = spsolve(sparse.csc_matrix(normal + sparse.diags(prior)), pull)
    return dict(zip(people, solution[:first_pose].reshape(-1, 2), strict=True))
