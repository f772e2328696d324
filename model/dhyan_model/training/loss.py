"""What training minimises."""

import torch
from torch import Tensor

from dhyan_model.network import Translator
from dhyan_model.text import PAD
from dhyan_model.training.batches import NO_GUIDE, Batch
from dhyan_model.training.recipe import Training


def gradients(
    network: Translator, packed: Tensor, training: Training
) -> tuple[Tensor, tuple[Tensor, ...]]:
    """One batch's summed cross-entropy and target token count, and each parameter's gradient."""
    batch = Batch.unpack(packed)
    real = batch.target != PAD
    *readings, attention = network.force(batch.source, batch.target)
    logits = network.decoder.logits(*(reading[real] for reading in readings))
    log_probs = logits.log_softmax(dim=1)
    surprise = -log_probs.gather(1, batch.target[real].unsqueeze(1)).float().sum()
    spread = -log_probs.sum(dim=1).float().sum() / log_probs.size(1)
    loss = surprise.lerp(spread, training.label_smoothing)
    if training.guided_alignment:
        astray = misalignment(attention.float(), batch)[real].sum()
        loss = loss + training.guided_alignment * astray
    parts = torch.autograd.grad(loss / training.batch_tokens, list(network.parameters()))
    return torch.stack([surprise.detach(), real.sum()]), parts


def misalignment(attention: Tensor, batch: Batch) -> Tensor:
    """[B, T]: cross-entropy between attention, summed over each source word, and the links.

    This is the guided alignment of Chen et al. (2016). A token without a link is left free.
    """
    words = batch.source_words.unsqueeze(1).expand_as(attention)
    by_word = torch.zeros_like(attention).scatter_add(2, words, attention)
    guided = batch.guides != NO_GUIDE
    surprise = -(by_word.gather(2, batch.guides.clamp(min=0)) + 1e-6).log()
    return (surprise * guided).sum(dim=2) / guided.sum(dim=2).clamp(min=1)
