import pytest
import torch

from dhyan_model.bundle import Shape
from dhyan_model.network import Translator
from dhyan_model.text import END, PAD


@pytest.fixture(params=["additive", "dot"])
def network(request):
    torch.manual_seed(0)
    return Translator(Shape(20, 20, 8, 6, 2, 12, 5, request.param)).eval()


def test_padding_changes_nothing(network):
    target = torch.tensor([[9, 8, END]])
    logits, attention = network(torch.tensor([[5, 6, END]]), target)
    padded_logits, padded = network(torch.tensor([[5, 6, END, PAD, PAD]]), target)
    torch.testing.assert_close(padded_logits, logits)
    torch.testing.assert_close(padded, torch.nn.functional.pad(attention, (0, 2)))


def test_greedy_search_equals_the_forced_decode_of_its_output(network):
    source = torch.tensor([[5, 6, 7, END]])
    steps, logits = zip(*network.greedy(source, max_tokens=5), strict=True)
    logits = torch.stack(logits, dim=1)
    forced_logits, attention = network(source, logits.argmax(dim=2))
    torch.testing.assert_close(forced_logits, logits)
    torch.testing.assert_close(attention, torch.stack([step.weights for step in steps], dim=1))
