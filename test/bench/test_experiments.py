import numpy as np
import pytest
import torch
from support import person, refusal, scene, shipped_weights, twmhar

from twmhar_ros.bench.experiments.costs import costs_of
from twmhar_ros.bench.experiments.inputs import HEATMAPS, INPUTS, open_inputs, write_inputs
from twmhar_ros.bench.experiments.scoring import score
from twmhar_ros.bench.experiments.variants import ABLATIONS, BASELINES, WINDOWS
from twmhar_ros.imaging.heatmaps import HORIZONTAL_MAPS
from twmhar_ros.learning.batches import BatchSampler
from twmhar_ros.rhacnet.architecture import SIZES
from twmhar_ros.rhacnet.model.checkpoints import network_from
from twmhar_ros.rhacnet.model.loss import losses, total_loss

pytestmark = pytest.mark.xdist_group("experiments")
VARIANTS = {each.name: each for each in (*BASELINES, *ABLATIONS, *WINDOWS.values())}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    write_inputs(folder / "shard", [scene(person("waving", 6, 1), duration_s=4).scenario])
    return folder


def batch_for(folder, variant, network):
    shards = open_inputs(folder, variant.inputs)
    return BatchSampler(INPUTS[variant.inputs], shards, network.architecture, False).draw([[1]])


@pytest.mark.parametrize("inputs", INPUTS)
def test_every_input_shows_the_person_at_their_range(folder, inputs):
    horizontal, _, labels = open_inputs(folder, inputs)[0].read(slice(10, None))
    range_m = HEATMAPS.grid.centres_m(0)[horizontal[:, 0].mean(axis=0).max(axis=1).argmax()]
    # Only back-projection and the profiles allow for the wall's 27 cm.
    expected_m = labels["keypoints_m"][0, 0, 0, 0] + 0.27 * (inputs == "fourier")
    assert range_m == pytest.approx(expected_m, abs=0.3)


@pytest.mark.parametrize("name", VARIANTS)
def test_every_variant_gets_gradients_from_frames_its_own_stride_apart(folder, name):
    network = VARIANTS[name].network()
    batch = batch_for(folder, VARIANTS[name], network)
    np.testing.assert_allclose(
        batch.context[:, 0].diff(), network.architecture.stride_frames / 20, rtol=1e-5
    )
    total_loss(losses(*network(*batch[:4]), network.decoder.floor, *batch[4:])).backward()
    first = next(network.parameters())
    assert first.grad.isfinite().all()
    assert first.grad.any()


@pytest.mark.parametrize(
    ("name", "hidden"),
    [("No breathing maps", "breathing_rate_bpm"), ("No vertical view", "motion_height_m")],
)
def test_what_an_ablation_takes_away_changes_nothing(folder, name, hidden):
    network = VARIANTS[name].network().eval()
    batch = batch_for(folder, VARIANTS[name], network)
    before = network(*batch[:4])[0]
    batch.horizontal[:, HORIZONTAL_MAPS.index(hidden)] += 1
    assert network(*batch[:4])[0].equal(before)
    batch.horizontal[:, 0] += 1
    assert not network(*batch[:4])[0].equal(before)


def test_without_temporal_attention_every_frame_weighs_the_same():
    tan = VARIANTS["No temporal attention"].network().tan
    assert all((weight == 1).all() for weight in tan.weigh([torch.randn(3, 48, 2, 2)] * 3)[1::2])


def test_scoring_stored_inputs_finds_the_waver_with_the_shipped_weights(folder):
    figures = score(network_from(shipped_weights()), open_inputs(folder, "backprojection"), (2, 9))
    assert (figures["person_frames"], figures["found"], figures["false_people"]) == (11, 1, 0)


def test_tans_flops_are_those_of_its_matrix_products():
    edge, cells = SIZES["edge"], np.array([64 * 20, 32 * 10, 16 * 5])
    width, hidden = edge.feature_width, edge.attention_width
    scoring = edge.taps * cells[-1] * hidden * (width + hidden + 3)
    pooling = cells.sum() * (edge.taps * (width + 1) + width**2)
    assert costs_of("edge")["TAN"].gflops == pytest.approx(2e-9 * (scoring + pooling), rel=0.01)


def test_the_command_prints_a_table_draws_a_chart_and_keeps_to_one_budget(tmp_path, capsys):
    command = "experiment", "queries", "--scenes", 1, "--workers", 1, "--output", tmp_path
    twmhar(*command, "--steps", 2)
    labels = [line.split("|")[1].strip() for line in capsys.readouterr().out.splitlines()]
    assert labels[:4] == ["Queries", "---", "1", "2"]
    assert (tmp_path / "queries.png").stat().st_size
    assert "another steps" in refusal(capsys, *command, "--steps", 3)
    assert "needs --output" in refusal(capsys, "experiment", "baselines")
