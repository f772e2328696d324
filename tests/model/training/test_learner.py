import copy

import pytest
import torch
from msgspec.structs import replace

from dhyan_model.bundle import Shape
from dhyan_model.network import Translator
from dhyan_model.training.learner import Learner
from dhyan_model.training.muon import orthogonalise
from dhyan_model.training.recipe import Training

CPU = torch.device("cpu")
MUON = Training(batch_tokens=2000, lanes=2, optimiser="muon")


@pytest.fixture
def network():
    torch.manual_seed(0)
    return Translator(Shape(50, 50, embedding=8, encoder=4, decoder=8, attention=4))


@pytest.fixture
def batch():
    return torch.randint(4, 50, (12, 5, 6), generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("shape", [(30, 8), (8, 30)])
def test_orthogonalising_keeps_the_directions_and_evens_their_sizes(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    torch.testing.assert_close(orthogonalise(matrix), left @ right, atol=1e-3, rtol=0)


def test_a_zero_gradient_gives_no_step():
    assert not orthogonalise(torch.zeros(6, 3)).any()


def gradient(learner):
    return torch.cat([weight.grad.flatten() for weight in learner.network.parameters()])


@pytest.mark.parametrize("pairs", [1, 5, 12])
def test_lanes_make_the_update_that_one_lane_would(network, batch, pairs):
    whole, split = (Learner(copy.deepcopy(network), replace(MUON, lanes=n), CPU) for n in (1, 3))
    whole.learn(batch[:pairs], 0.5)
    split.learn(batch[:pairs], 0.5)
    assert split.take_loss() == pytest.approx(whole.take_loss())
    torch.testing.assert_close(gradient(split), gradient(whole))


def test_bfloat16_gives_nearly_the_gradient_of_the_latest_weights(network, batch):
    coarse = Learner(copy.deepcopy(network), replace(MUON, precision="bfloat16"), CPU)
    exact = Learner(network, MUON, CPU)
    for _ in range(30):
        coarse.learn(batch, 0.1)
    exact.restore(copy.deepcopy(coarse.state()))
    for learner in (coarse, exact):
        learner.learn(batch, 0.1)
    assert 0 < (gradient(coarse) - gradient(exact)).norm() < 0.05 * gradient(exact).norm()
    assert {weight.dtype for weight in coarse.network.parameters()} == {torch.float32}


def test_a_restored_learner_goes_on_as_the_first_does(network, batch):
    first, second = (Learner(copy.deepcopy(network), MUON, CPU) for _ in range(2))
    first.learn(batch, 0.1)
    before, _ = first.take_loss()
    second.restore(copy.deepcopy(first.state()))
    for learner in (first, second):
        for _ in range(20):
            learner.learn(batch, 0.1)
    torch.testing.assert_close(first.network.state_dict(), second.network.state_dict())
    assert second.take_loss()[0] < before
