"""The encoder-decoder of Bahdanau, Cho and Bengio (2015), in PyTorch.

Shapes in comments: B sentences, S source tokens, T target tokens, V target vocabulary.
"""

from dhyan_model.network.attention import Attention, Memory
from dhyan_model.network.decoder import Decoder, Step
from dhyan_model.network.encoder import STATE_BOUND, Encoder
from dhyan_model.network.translator import Translator

__all__ = ["STATE_BOUND", "Attention", "Decoder", "Encoder", "Memory", "Step", "Translator"]
