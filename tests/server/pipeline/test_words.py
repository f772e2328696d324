import numpy as np

from dhyan_server.pipeline import AttentionLevel
from dhyan_server.pipeline.links import find_links
from tests.server.pipeline.service import linked

SOURCE, TARGET = "“धीरे-धीरे”, {a} 25वीं don't!😀", "Drink (tea-bat), {a}'t 25th."


def test_words_are_runs_with_edge_punctuation_apart(babbler):
    sentence = babbler.align(SOURCE, TARGET, attention=AttentionLevel.WORDS)
    assert " ".join(sentence.source_tokens.texts) == "“ धीरे-धीरे ” , {a} 25वीं don't ! 😀 </s>"
    assert " ".join(sentence.hypotheses[0].tokens.texts) == "Drink ( tea-bat ) , {a}'t 25th . </s>"


def test_columns_and_log_probs_are_summed_and_rows_averaged(babbler):
    by_token = babbler.align(SOURCE, TARGET)
    by_word = babbler.align(SOURCE, TARGET, attention=AttentionLevel.WORDS)
    fine, coarse = by_token.hypotheses[0], by_word.hypotheses[0]
    rows = _membership(coarse.tokens, fine.tokens)
    columns = _membership(by_word.source_tokens, by_token.source_tokens)
    expected = rows @ fine.attention @ columns.T / rows.sum(axis=1, keepdims=True)
    assert np.allclose(coarse.attention, expected, atol=1e-6)
    assert np.allclose(coarse.log_probs, rows @ fine.log_probs)


def _membership(words, tokens):
    owners = np.searchsorted(words.ends, tokens.ends)
    owners[-1] = len(words.ends) - 1
    return np.eye(len(words.starts))[owners].T


def test_links_tie_each_word_to_its_translation(toy):
    source = "LAL 25 घर nila"
    assert linked(source, toy.translate(source).best) == {
        ("LAL", "red"),
        ("25", "25"),
        ("घर", "house"),
        ("nila", "blue"),
    }


def test_links_come_from_both_directions_and_leave_out_the_faint():
    two_to_one = np.array([[0.5, 0.45, 0.0], [0.02, 0.02, 0.05]], np.float32)
    assert [link[:2] for link in find_links(two_to_one)] == [(0, 0), (1, 0)]
    one_to_three = np.array([[0.95], [0.9], [0.97], [0.1]], np.float32)
    assert [link[:2] for link in find_links(one_to_three)] == [(0, 0), (0, 1), (0, 2)]


def test_a_link_beside_a_sure_one_wins_over_a_brighter_stray():
    attention = np.array([[0.9, 0, 0, 0], [0, 0.15, 0, 0], [0, 0, 0, 0], [0, 0.2, 0, 0]])
    assert find_links(attention) == [(0, 0, 0.9), (1, 1, 0.15)]
