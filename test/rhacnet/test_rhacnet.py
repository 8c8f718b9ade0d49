import dataclasses
import pickle

import numpy as np
import pytest
import torch
from support import RADAR, person, radar_with, scene, shipped_weights, twmhar

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.imager import Imager
from twmhar_ros.rhacnet.architecture import SIZES
from twmhar_ros.rhacnet.model.checkpoints import network_from
from twmhar_ros.rhacnet.model.decoder import FloorMap, Poses
from twmhar_ros.rhacnet.model.loss import losses, total_loss
from twmhar_ros.rhacnet.model.matching import match
from twmhar_ros.rhacnet.model.network import RHACNet, sliding_windows
from twmhar_ros.rhacnet.model.tan import TemporalAttentionNetwork
from twmhar_ros.rhacnet.runtime import OnnxEngine
from twmhar_ros.rhacnet.streaming import StreamingDetector, engine_for
from twmhar_ros.rhacnet.weights import SHIPPED_WEIGHTS, Weights

GRID = Grid.for_radar(RADAR)
NO_CUDA = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


@pytest.fixture(scope="module")
def heatmaps():
    simulator = scene(person("walking", 5, 1), person("waving", 9, -1), duration_s=2)
    imager = Imager(simulator.radar)
    return [imager.push(frame.samples) for frame in simulator]


def as_inputs(heatmaps):
    return (
        torch.from_numpy(np.stack([each.horizontal for each in heatmaps])),
        torch.from_numpy(np.stack([each.vertical for each in heatmaps])),
        torch.tensor([[each.age_s, each.has_background] for each in heatmaps]),
    )


def test_the_paper_size_has_the_papers_parameter_counts_and_every_one_learns(heatmaps):
    network = RHACNet(SIZES["paper"], GRID, 6)
    for part, millions in ((network, 38.32), (network.smn, 25.56), (network.tan, 6.8)):
        assert sum(p.numel() for p in part.parameters()) / 1e6 == pytest.approx(millions, rel=0.1)
    peaks, layers = network(*as_inputs(heatmaps[-2:]), sliding_windows(torch.zeros(2), 32))
    people_m = layers[-1].keypoints_m[:, :2].detach() + 0.1
    total_loss(
        losses(peaks, layers, network.decoder.floor, people_m, torch.zeros(2, 2).long())
    ).backward()
    assert [name for name, p in network.named_parameters() if not p.grad.any()] == []


@pytest.mark.parametrize("device", ["cpu", "cpu:0", pytest.param("cuda", marks=NO_CUDA)])
def test_streaming_gives_the_result_of_a_whole_window(heatmaps, device):
    """`cpu` is the exported model under ONNX Runtime, and the others are torch."""
    weights, architecture = shipped_weights(), shipped_weights().card.architecture
    detector = StreamingDetector(weights, engine_for(weights, device))
    streamed = [detector.poses(each) for each in heatmaps][-1]
    window = heatmaps[-architecture.window_frames :]
    windows = sliding_windows(
        torch.zeros(len(window)), architecture.taps, architecture.stride_frames
    )
    with torch.no_grad():
        whole = network_from(weights)(*as_inputs(window), windows[-1:])[1][-1]
    for ours, theirs in zip(streamed, whole, strict=True):
        np.testing.assert_allclose(ours[:2], theirs[0, :2], atol=5e-2 if device == "cuda" else 1e-3)


def test_mirrored_frames_put_people_where_the_others_do(heatmaps):
    weights = shipped_weights()
    detector = StreamingDetector(weights, engine_for(weights, "cpu"))
    *_, flipped, _, plain = (
        sorted(d.position_m.tolist() for d in detector(each) if d.probability > 0.8)
        for each in heatmaps
    )
    assert weights.card.mirrors
    assert plain[1][1] < -0.5
    np.testing.assert_allclose(flipped, plain, atol=0.3)


def test_export_writes_a_whole_model_that_gives_what_the_carried_graph_does(tmp_path):
    twmhar("export", "--output", tmp_path / "edge.onnx")
    whole, carried = (
        OnnxEngine((tmp_path / "edge.onnx").read_bytes(), {}),
        engine_for(shipped_weights(), "cpu"),
    )
    assert whole.input_shapes["horizontal"] == (1, 19, 128, 32)
    rng = np.random.default_rng(0)
    inputs = [rng.random(shape, np.float32) for shape in whole.input_shapes.values()]
    for ours, theirs in zip(carried(inputs), whole(inputs), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-3, rtol=1e-3)


def test_a_damaged_graph_is_an_error_and_no_graph_names_this_machine():
    weights = shipped_weights()
    assert not any(b".py" in graph for graph in weights.graphs.values())
    cut = {name: graph[:1000] for name, graph in weights.graphs.items()}
    for damaged in ({"graphs": cut}, {"arrays": {}}):
        with pytest.raises(InputError, match="do not match their graph"):
            engine_for(dataclasses.replace(weights, **damaged), "cpu")


def test_tan_is_a_softmax_over_time():
    torch.manual_seed(0)
    tan = TemporalAttentionNetwork(SIZES["edge"]).requires_grad_(False)
    tan.age_bias.normal_()
    scales = [5 * torch.randn(4, 48, 2, 2) for _ in range(3)]
    scores = 4 * torch.tanh(tan.score(scales[-1]) / 4)
    pooled = tan(
        [each[-1:] for each in scales], tan.weigh(scales), sliding_windows(torch.zeros(4), 4)[-1:]
    )
    for level, features in enumerate(scales):
        shares = (scores[:, level] + tan.age_bias[level].flip(0)[:, None, None]).softmax(0)
        expected = features[-1:] + tan.mix[level]((shares[:, None] * features).sum(0, keepdim=True))
        torch.testing.assert_close(pooled[level], expected, atol=1e-4, rtol=1e-4)


def test_sampling_reads_a_map_at_the_place_asked_for():
    floor = FloorMap((0.5, -3), (15, 6))
    places_m = torch.tensor([[[[3.3, 1.1], [12.0, -2.0]]]])
    torch.testing.assert_close(
        floor.sample(floor.cell_centres_m(64, 16).permute(2, 0, 1)[None], places_m), places_m
    )


def poses_at(*x_m):
    keypoints_m = torch.zeros(1, len(x_m), 17, 3)
    keypoints_m[..., 0] = torch.tensor(x_m)[:, None]
    return Poses(keypoints_m, torch.zeros(1, len(x_m), 7), torch.zeros(1, len(x_m), 2), None)


def test_matching_is_optimal_where_greedy_is_not_and_skips_the_absent_and_the_unseen():
    _, queries, people = match(poses_at(1.0, 1.7, 6.0), poses_at(1.3, 0.4, np.nan, 9.0).keypoints_m)
    assert dict(zip(queries.tolist(), people.tolist(), strict=True)) == {0: 1, 1: 0}


def test_the_loss_is_l1_and_cross_entropy_and_ignores_what_is_not_known():
    truth_m, floor = poses_at(1.3).keypoints_m, FloorMap((0, -3), (15, 6))
    terms = losses(torch.zeros(1, 8, 8), [poses_at(1.0)], floor, truth_m, torch.tensor([[2]]))
    assert terms["joints"] == pytest.approx(0.1)
    assert terms["activity"] + terms["presence"] == pytest.approx(np.log(7))
    truth_m[:, :, 1:] = np.nan
    terms = losses(torch.zeros(1, 8, 8), [poses_at(1.0)], floor, truth_m, torch.tensor([[-1]]))
    assert (terms["joints"], terms["activity"]) == (pytest.approx(0.1 / 17), 0)


def test_the_shipped_weights_are_small_and_say_what_they_belong_to():
    card = shipped_weights().card
    assert SHIPPED_WEIGHTS.stat().st_size <= 5e6
    assert (card.radar, card.grid, card.architecture) == (RADAR, GRID, SIZES["edge"])
    assert "simulated" in card.training_data
    assert card.misfit(radar_with(wall={"thickness_m": 0.4}), GRID) is None
    assert "frame_rate_hz" in card.misfit(radar_with(frame_rate_hz=10), GRID)
    assert "antennas.tx" in card.misfit(radar_with(antennas={"tx": RADAR.antennas.tx[:2]}), GRID)


def test_missing_cut_pickled_or_mismatched_weights_are_an_error(tmp_path):
    (tmp_path / "cut.npz").write_bytes(SHIPPED_WEIGHTS.read_bytes()[:100_000])
    (tmp_path / "pickle.npz").write_bytes(pickle.dumps({}))
    np.savez(tmp_path / "objects.npz", card=np.array([{}], object))
    for name in ("absent", "cut", "pickle", "objects"):
        with pytest.raises(InputError, match=f"{name}.npz: cannot read the weights"):
            Weights.load(tmp_path / f"{name}.npz")
    with pytest.raises(InputError, match="do not match"):
        network_from(dataclasses.replace(shipped_weights(), arrays={}))
