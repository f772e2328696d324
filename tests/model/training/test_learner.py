import copy

import pytest
import torch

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


def test_lanes_make_the_update_that_one_batch_would(network, batch):
    whole, halves = (Learner(copy.deepcopy(network), MUON, CPU) for _ in range(2))
    whole.learn([batch], 0.5)
    halves.learn(batch.chunk(2), 0.5)
    assert halves.take_loss() == pytest.approx(whole.take_loss())
    for one, other in zip(whole.network.parameters(), halves.network.parameters(), strict=True):
        torch.testing.assert_close(one.grad, other.grad)


def test_a_restored_learner_goes_on_as_the_first_does(network, batch):
    first, second = (Learner(copy.deepcopy(network), MUON, CPU) for _ in range(2))
    first.learn([batch[:6]], 0.1)
    before, _ = first.take_loss()
    second.restore(copy.deepcopy(first.state()))
    for learner in (first, second):
        for _ in range(20):
            learner.learn([batch[:6]], 0.1)
    torch.testing.assert_close(first.network.state_dict(), second.network.state_dict())
    assert second.take_loss()[0] < before
