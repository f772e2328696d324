"""What training minimises."""

import torch
from torch import Tensor

from dhyan_model.network import Translator
from dhyan_model.text import PAD
from dhyan_model.training.batches import NO_GUIDE, Batch
from dhyan_model.training.recipe import Training


def backpropagate(network: Translator, packed: Tensor, training: Training) -> Tensor:
    """Adds one batch's gradients. Returns its summed cross-entropy and its target token count."""
    batch = Batch.unpack(packed)
    logits, attention = network(batch.source, batch.target)
    log_probs = logits.log_softmax(dim=2)
    real = batch.target != PAD
    surprise = -log_probs.gather(2, batch.target.unsqueeze(2)).squeeze(2)
    loss = surprise.lerp(-log_probs.mean(dim=2), training.label_smoothing)
    if training.guided_alignment:
        loss = loss + training.guided_alignment * misalignment(attention, batch)
    ((loss * real).sum() / training.batch_tokens).backward()
    return torch.stack([(surprise.detach() * real).sum(), real.sum()])


def misalignment(attention: Tensor, batch: Batch) -> Tensor:
    """[B, T]: cross-entropy between attention, summed over each source word, and the links.

    This is the guided alignment of Chen et al. (2016). A token without a link is left free.
    """
    words = batch.source_words.unsqueeze(1).expand_as(attention)
    by_word = torch.zeros_like(attention).scatter_add(2, words, attention)
    guided = batch.guides != NO_GUIDE
    surprise = -(by_word.gather(2, batch.guides.clamp(min=0)) + 1e-6).log()
    return (surprise * guided).sum(dim=2) / guided.sum(dim=2).clamp(min=1)
