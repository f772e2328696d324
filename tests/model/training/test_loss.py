import math

import pytest
import torch

from dhyan_model.text import END, PAD
from dhyan_model.training.batches import NO_GUIDE, Batch
from dhyan_model.training.loss import disagreement, misalignment


def test_guidance_sums_attention_over_the_pieces_of_a_word():
    attention = torch.tensor([[[0.2, 0.3, 0.5]] * 3])
    guides = torch.tensor([[[0, NO_GUIDE], [NO_GUIDE, NO_GUIDE], [1, 0]]])
    batch = Batch(None, None, torch.tensor([[0, 1, 1]]), guides)
    expected = [-math.log(0.2), 0, -(math.log(0.8) + math.log(0.2)) / 2]
    assert misalignment(attention, batch)[0].tolist() == pytest.approx(expected, abs=1e-4)


def test_views_are_compared_only_where_their_targets_agree():
    log_probs = torch.randn(2, 3, 9, generator=torch.Generator().manual_seed(0)).log_softmax(2)
    target = torch.tensor([[7, 8, END], [7, END, PAD]])
    one, other = (torch.distributions.Categorical(logits=view[0]) for view in log_probs)
    expected = (torch.kl_div(*log_probs[:, 0], 2, log_target=True)).item()
    expected += torch.distributions.kl_divergence(one, other).item()
    assert disagreement(log_probs, target).item() == pytest.approx(expected / 2, rel=1e-5)
