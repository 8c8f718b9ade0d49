import pytest
import torch

from twmhar_ros.learning.optimiser import SingleMuon


@pytest.mark.parametrize("shape", [(16, 40), (40, 16), (24, 24)])
def test_muon_in_single_precision_takes_the_steps_of_torchs_own(shape):
    start, *gradients = torch.randn((4, *shape), generator=torch.Generator().manual_seed(1))
    moves = []
    for kind in (torch.optim.Muon, SingleMuon):
        matrix = start.clone()
        muon = kind([matrix], lr=0.01, weight_decay=0.2, adjust_lr_fn="match_rms_adamw")
        for gradient in gradients:
            matrix.grad = gradient.clone()
            muon.step()
        moves.append(matrix - start)
    theirs, ours = moves
    assert (ours - theirs).norm() < 0.03 * theirs.norm()
