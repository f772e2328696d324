import math

import pytest
import torch

from dhyan_model.training.batches import NO_GUIDE, Batch
from dhyan_model.training.loss import misalignment


def test_guidance_sums_attention_over_the_pieces_of_a_word():
    attention = torch.tensor([[[0.2, 0.3, 0.5]] * 3])
    guides = torch.tensor([[[0, NO_GUIDE], [NO_GUIDE, NO_GUIDE], [1, 0]]])
    batch = Batch(None, None, torch.tensor([[0, 1, 1]]), guides)
    expected = [-math.log(0.2), 0, -(math.log(0.8) + math.log(0.2)) / 2]
    assert misalignment(attention, batch)[0].tolist() == pytest.approx(expected, abs=1e-4)
