from itertools import product

import numpy as np
import pytest
import torch

from dhyan_model.checkpoint import Checkpoint
from dhyan_model.text import END, PAD, START, UNKNOWN
from dhyan_server.engine import Finish, Job
from dhyan_server.engine.search import Search, Step
from tests import toy
from tests.random_model import SMALL, random_jobs

A, B, C = END + 1, END + 2, END + 3


def source(bundle, text):
    return tuple(bundle.codec.encode_source(text, []).ids)


def search(job, next_log_probs, max_tokens=192):
    """Searches a made-up model: a function from the ids so far to the log-probabilities."""
    searching = Search(job, max_tokens, row=0)
    while searching.paths:
        log_probs = np.array([next_log_probs(path.ids) for path in searching.paths], np.float32)
        best = END + np.argsort(-log_probs[:, END:], kind="stable")[:, : job.beam_size]
        scores = np.take_along_axis(log_probs, best, axis=1)
        attention = np.ones((len(best), len(job.source)), np.float32)
        searching.advance(Step(best.tolist(), scores.tolist(), attention, log_probs), 0)
    return searching.result()


def reciting(*ids):
    return lambda past: np.where(np.arange(C + 1) == ids[len(past)], -0.1, -20)


@pytest.mark.parametrize("beam", [1, 4])
def test_the_toy_language_is_translated(start, toy_model, beam):
    texts = [text for text in toy.held_out() if not any(map(str.isdigit, text))]
    results = start(toy_model).submit([Job(source(toy_model, t), beam) for t in texts]).wait()
    found = [toy_model.codec.target_text(result[0].ids, []) for result in results]
    assert np.mean([toy.translate(t) == f for t, f in zip(texts, found, strict=True)]) > 0.9


def test_every_hypothesis_has_the_matrix_and_log_probs_of_pytorch(start, untrained_model):
    network = Checkpoint.load(untrained_model.path).network
    jobs = list(random_jobs(30, SMALL))
    results = start(untrained_model, precision="float32").submit(jobs).wait()
    assert {each.finish for result in results for each in result} >= {Finish.END, Finish.FORCED}
    for job, result in zip(jobs, results, strict=True):
        assert [each.score for each in result] == sorted((h.score for h in result), reverse=True)
        for hypothesis in result:
            target = torch.tensor([hypothesis.ids])
            with torch.no_grad():
                logits, attention = network(torch.tensor([job.source]), target)
            log_probs = logits.log_softmax(2).take_along_dim(target.unsqueeze(2), 2).flatten()
            np.testing.assert_allclose(hypothesis.attention, attention[0], atol=1e-5)
            np.testing.assert_allclose(hypothesis.log_probs, log_probs, atol=1e-4)
            assert hypothesis.score == pytest.approx(float(log_probs.mean()), abs=1e-4)
            assert hypothesis.ids[: len(job.prefix)] == job.prefix


def test_every_hypothesis_equals_its_forced_decode_in_int8(start, toy_model):
    engine = start(toy_model)
    ids = source(toy_model, "lal ghar pani chai raat")
    [result] = engine.submit([Job(ids, beam_size=5, num_hypotheses=5)]).wait()
    assert len({hypothesis.ids for hypothesis in result}) == 5
    for hypothesis in result:
        [[forced]] = engine.submit([Job(ids, prefix=hypothesis.ids, forced=True)]).wait()
        assert forced.finish == Finish.FORCED
        assert forced.log_probs == hypothesis.log_probs
        assert np.array_equal(forced.attention, hypothesis.attention)


@pytest.mark.parametrize("length_penalty", [0, 0.6, 1, 2])
def test_a_wide_beam_finds_what_exhaustive_search_finds(length_penalty):
    def model(past):
        return np.log(np.random.default_rng([7, *past]).dirichlet(np.ones(C + 1)))

    def score(ids):
        total = sum(model(ids[:position])[token] for position, token in enumerate(ids))
        return total / len(ids) ** length_penalty

    whole = [(*ids, END) for length in range(3) for ids in product([A, B, C], repeat=length)]
    job = Job((A, END), 64, len(whole), length_penalty)
    result = search(job._replace(num_hypotheses=64), model, max_tokens=3)
    ended = [hypothesis for hypothesis in result if hypothesis.finish == Finish.END]
    assert [hypothesis.ids for hypothesis in ended] == sorted(whole, key=score, reverse=True)
    assert [hypothesis.score for hypothesis in ended] == pytest.approx(
        sorted(map(score, whole), reverse=True)
    )


def test_a_beam_escapes_a_garden_path():
    chances = {(): {A: 0.6, B: 0.4}, (A,): {END: 0.3, C: 0.2}, (B,): {END: 0.9}}

    def model(past):
        return np.log([chances.get(past, {END: 0.1}).get(token, 1e-6) for token in range(C + 1)])

    assert search(Job((A, END)), model)[0].ids == (A, END)
    assert search(Job((A, END), beam_size=2), model)[0].ids == (B, END)


def test_special_tokens_are_never_chosen(start, untrained_model):
    size = SMALL.target_vocabulary
    [result] = start(untrained_model).submit([Job((A, END), size + 9, size + 9)]).wait()
    assert len(result) > size / 2
    assert not {token for each in result for token in each.ids} & {PAD, UNKNOWN, START}


def test_the_token_after_a_prefix_can_be_restricted():
    model = reciting(B, A, END)
    assert search(Job((A, END), prefix=(C,)), model)[0].ids == (C, A, END)
    job = Job((A, END), beam_size=3, prefix=(C,), after_prefix=frozenset({B}))
    assert search(job, model)[0].ids == (C, B, END)


@pytest.mark.parametrize("loop", [(A,), (A, B), (A, C, A, B)])
def test_a_loop_is_cut_back_to_one_copy(loop):
    [hypothesis] = search(Job((A, B, C, END)), reciting(C, *loop * 50))
    assert (hypothesis.ids, hypothesis.finish) == ((C, *loop), Finish.REPETITION)
    assert len(hypothesis.attention) == len(hypothesis.log_probs) == len(hypothesis.ids)


def test_a_source_that_repeats_itself_may_be_followed_but_not_for_ever():
    job = Job((*[A] * 6, END))
    assert search(job, reciting(*[B] * 6, END))[0].finish == Finish.END
    [endless] = search(job, reciting(*[B] * 99))
    assert (endless.ids, endless.finish) == ((B,) * 6, Finish.REPETITION)


def test_a_forced_target_may_repeat_itself_and_be_long():
    target = (*[B] * 40, END)
    [hypothesis] = search(Job((A, END), prefix=target, forced=True), reciting(*[A] * 99))
    assert (hypothesis.ids, hypothesis.finish) == (target, Finish.FORCED)


def test_an_endless_output_is_cut_in_step_with_its_source():
    rambling = reciting(*[A + (n.bit_count() % 2) for n in range(200)])  # never thrice alike
    [short], [long] = (search(Job((*[A] * n, END)), rambling, max_tokens=50) for n in (1, 99))
    assert (short.finish, len(short.ids), len(long.ids)) == (Finish.LENGTH, 16, 50)
