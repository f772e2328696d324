"""A forward pass, told step by step."""

from collections.abc import Iterable

import torch
from rich.console import Console
from rich.table import Table
from rich.text import Text

from dhyan_model.checkpoint import Checkpoint
from dhyan_model.errors import ModelError
from dhyan_model.text import find_protected

_SHOWN = 4  # numbers of a vector, and candidates for the next token


def trace(model: Checkpoint, text: str, console: Console) -> None:
    codec, description = model.codec, model.description
    protected = find_protected(text, codec.settings)
    ids, starts, ends = codec.encode_source(text, protected)
    if not 1 < len(ids) <= description.max_source_tokens:
        limit = description.max_source_tokens - 1
        raise ModelError(f"the text has {len(ids) - 1} tokens; trace takes 1 to {limit}")
    pieces = [codec.source.pieces[token] for token in ids]
    source = torch.tensor([ids])
    with torch.no_grad():
        memory, state = model.network.encode(source)

    table = _table("Text", "Piece", "Encoder state")
    for piece, start, end, value in zip(pieces, starts, ends, memory.values[0], strict=True):
        encoder_state = value[: 2 * description.shape.encoder]
        table.add_row(_printable(text[start:end]), Text(piece), _vector(encoder_state))
    console.print(table)
    console.print(f"First decoder state, from their mean: {_vector(state[0])}")

    chosen = []
    for step, logits in model.network.greedy(source, description.max_target_tokens):
        probabilities, tokens = logits[0].softmax(dim=0).topk(_SHOWN)
        candidates = [codec.target.pieces[token] for token in tokens]
        chosen.append(int(tokens[0]))
        console.print(Text(f"\nStep {len(chosen)}: {candidates[0]}", style="bold"))
        table = _table("Source", f"Score ({description.shape.scoring})", "Weight", "")
        for piece, score, weight in zip(pieces, step.scores[0], step.weights[0], strict=True):
            table.add_row(Text(piece), f"{score:7.3f}", f"{weight:.3f}", "█" * int(20 * weight))
        console.print(table)
        likeliest = (f"{piece} {p:.3f}" for piece, p in zip(candidates, probabilities, strict=True))
        console.print(f" Context    {_vector(step.context[0])}")
        console.print(f" New state  {_vector(step.state[0])}")
        console.print(Text(f" Likeliest  {', '.join(likeliest)}"))
    console.print("\nTranslation:", _printable(codec.target_text(chosen, protected)))


def _table(*columns: str) -> Table:
    return Table(*columns, box=None)


def _vector(vector: torch.Tensor) -> str:
    head: Iterable[float] = vector[:_SHOWN].tolist()
    return " ".join(f"{value:6.3f}" for value in head) + f" … ({len(vector)} numbers)"


def _printable(text: str) -> Text:
    """Neither markup nor escape sequences in the user's text reach the terminal."""
    return Text("".join(c for c in text if c >= " " and not "\x7f" <= c <= "\x9f"))
