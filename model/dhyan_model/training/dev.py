"""BLEU of greedy search on a dev file."""

import regex
import sacrebleu
import torch
from torch.nn.utils.rnn import pad_sequence

from dhyan_model.network import Translator
from dhyan_model.text import PAD, Codec, find_protected
from dhyan_model.training.corpus import Pairs

_BATCH = 256
_PUNCTUATION = regex.compile(r"\p{P}")


class DevSet:
    def __init__(self, name: str, pairs: Pairs, codec: Codec, *, plain: bool) -> None:
        self.name = name
        self._codec = codec
        self._plain = plain
        pairs = sorted(pairs, key=lambda pair: len(pair[0]))
        self._protected = [find_protected(source, codec.settings) for source, _ in pairs]
        self._sources = [
            torch.tensor(codec.encode_source(source, protected).ids)
            for (source, _), protected in zip(pairs, self._protected, strict=True)
        ]
        self._references = [self._scored_form(target) for _, target in pairs]

    def bleu(self, network: Translator) -> float:
        device = next(network.parameters()).device
        outputs: list[list[int]] = []
        for start in range(0, len(self._sources), _BATCH):
            source = pad_sequence(self._sources[start : start + _BATCH], True, PAD).to(device)
            steps = network.greedy(source, max_tokens=source.size(1) * 3 // 2 + 5)
            outputs += torch.stack([logits.argmax(dim=1) for _, logits in steps], dim=1).tolist()
        hypotheses = [
            self._scored_form(self._codec.target_text(ids, protected))
            for ids, protected in zip(outputs, self._protected, strict=True)
        ]
        return sacrebleu.corpus_bleu(hypotheses, [self._references], force=True).score

    def _scored_form(self, text: str) -> str:
        return _PUNCTUATION.sub(" ", text.lower()) if self._plain else text
