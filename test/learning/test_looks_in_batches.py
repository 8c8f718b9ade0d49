import numpy as np
import pytest
import torch
from support import RADAR, person, scene

from twmhar_ros.imaging.grid import Grid
from twmhar_ros.learning import synthesis
from twmhar_ros.learning.look_batches import LookSampler, unpacked
from twmhar_ros.learning.shards import DataSetInfo
from twmhar_ros.rhacnet import looks
from twmhar_ros.skeleton import ACTIVITIES, HEAD, PELVIS

INFO = DataSetInfo(
    format_version=2,
    radar=RADAR,
    grid=Grid.for_radar(RADAR),
    activities=ACTIVITIES,
    stride_frames=8,
    origin="simulated",
    mirrors=True,
)


@pytest.fixture(scope="module")
def shard(tmp_path_factory):
    faller = {"script": [{"activity": "standing", "duration_s": 1}, {"activity": "falling"}]}
    people = person("waving", 5, 1), faller | {"position_m": (10, -1)}
    scenario = scene(*people, duration_s=5).scenario
    scenes = synthesis.Scenes(tmp_path_factory.mktemp("shards"), INFO, None, 1, 0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(synthesis, "training_scenario", lambda *_: scenario)
        scenes.simulate(0)
    return scenes.open(0)


def test_a_fall_is_labelled_once_the_head_is_down_and_ghosts_have_no_body(shard):
    rows = shard.read_looks(0, shard.look_bounds[-1])
    fell = rows[rows["fell"] == 1]
    assert len(fell) >= 6
    assert (fell["keypoints_m"][:, 0, HEAD, 2] < 0.7).all()
    assert (fell["context"][:, 0] > 8).all()
    ghosts = rows[rows["is_person"] == 0]
    assert len(ghosts)
    assert np.isnan(ghosts["keypoints_m"]).all()


def test_augmenting_moves_the_labels_with_the_echoes(shard):
    batch = LookSampler(INFO, [shard]).packed([[seed] for seed in range(150)])
    power = unpacked(batch)[:, : looks.FRAMES].square().mean(dim=1)
    waves = (batch.activities == ACTIVITIES.index("waving")) & (batch.context[:, 3] > 1)
    power = power[waves].unflatten(2, (-1, looks.BEAMS)).sum(dim=2)
    pelvis_m = batch.keypoints_m[waves, 0, PELVIS]
    along = power.sum(dim=2) / power.sum(dim=(1, 2))[:, None]
    echo_m = along @ torch.from_numpy(looks.range_offsets_m()).float()
    leftness = (power[..., 2].sum(dim=1) / power[..., 0].sum(dim=1)).log()
    assert np.corrcoef(echo_m, pelvis_m[:, 0])[0, 1] > 0.8
    assert np.corrcoef(leftness, pelvis_m[:, 1])[0, 1] > 0.6
