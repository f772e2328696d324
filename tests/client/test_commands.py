"""The commands against a real server with the toy model."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import sacrebleu
from google.protobuf import json_format

from dhyan.v1 import translation_pb2 as pb
from tests import toy


def test_each_argument_is_a_text(dhyan, toy_server):
    run = dhyan(toy_server, "translate", "lal ghar pani", "", "nila phul din.")
    assert (run.status, run.out, run.err) == (0, "water house red\n\nday flower blue.\n", "")


def test_json_lines_are_the_protos_own_translations(dhyan, toy_server, client):
    run = dhyan(toy_server, "translate", "lal ghar pani", "😀", "--format=jsonl", "--heatmap")
    words, emoji = (json_format.Parse(line, pb.Translation()) for line in run.out.splitlines())
    expected = client.translate("lal ghar pani").sentences[0].best
    [best] = words.sentences[0].hypotheses
    assert [token.text for token in best.tokens] == [token.text for token in expected.tokens]
    matrix = np.reshape(best.attention.weights, (best.attention.rows, best.attention.columns))
    np.testing.assert_allclose(matrix, expected.attention, atol=1e-5)
    assert emoji.sentences[0].hypotheses[0].finish_reason == pb.FINISH_REASON_COPIED
    assert "%" in run.err


def test_heatmaps_show_each_word_with_its_source(dhyan, toy_server):
    run = dhyan(toy_server, "translate", "lal ghar pani", "--heatmap", "--svg", "map.svg")
    rows = [line.split() for line in run.out.splitlines() if line.endswith("%")]
    assert [(row[0], row[-2]) for row in rows[:3]] == [
        ("water", "pani"),
        ("house", "ghar"),
        ("red", "lal"),
    ]
    assert {"pani", "water"} <= set(ElementTree.parse("map.svg").getroot().itertext())


def test_colour_is_for_those_who_want_it(dhyan, toy_server, monkeypatch):
    def coloured():
        return "\x1b[" in dhyan(toy_server, "translate", "lal ghar", "--heatmap").out

    assert not coloured()
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert coloured()
    monkeypatch.setenv("NO_COLOR", "1")
    assert not coloured()


def test_an_svg_says_when_it_leaves_sentences_out(dhyan, toy_server):
    run = dhyan(toy_server, "translate", "lal ghar.\n" * 101, "--svg", "map.svg")
    assert run.err == "map.svg shows only the first 100 sentences\n"
    assert list(ElementTree.parse("map.svg").getroot().itertext()).count("ghar") == 100


def test_glossary_prefix_html_and_n_best(dhyan, toy_server):
    def translated(*arguments):
        return dhyan(toy_server, "translate", *arguments).out

    Path("terms.tsv").write_text("term\ttranslation\r\nghar\tVilla\r\n", encoding="utf-8-sig")
    terms = translated("lal ghar pani", "--glossary", "terms.tsv", "--term", "pani = H2O")
    assert {"Villa", "H2O"} <= set(terms.replace(".", "").split())
    assert translated("lal ghar pani", "--prefix", "tea").startswith("tea")
    assert translated("<p>lal <b>ghar</b> pani</p>", "--html") == "<p>water <b>house</b> red</p>\n"
    best, *ranked = translated("lal ghar pani", "--beam-size=3", "--num-hypotheses=3").splitlines()
    assert len(set(ranked)) == 3
    assert ranked[0].endswith(best)


def test_align_writes_links_as_words_indices_or_json(dhyan, toy_server):
    pair = "lal  ghar pani.", "water house red."
    assert "pani → water\n" in dhyan(toy_server, "align", *pair).out
    Path("pairs.tsv").write_text("source\ttarget\n" + "\t".join(pair) + "\n")
    indices = dhyan(toy_server, "align", "--input=pairs.tsv", "--format=i-j", "--offset-unit=utf8")
    # The full stops, if linked, belong to the last word of each side.
    assert set(indices.out.split()) - {"2-2"} == {"0-2", "1-1", "2-0"}
    line = dhyan(toy_server, "align", *pair, "--format=jsonl").out
    assert json_format.Parse(line, pb.Sentence()).hypotheses[0].text == pair[1]


def write_test_set(reference):
    sources = toy.held_out()
    references = [reference(toy.translate(source)) for source in sources]
    Path("test.tsv").write_text("".join(map("{}\t{}\n".format, sources, references)))
    return sources, references


def test_evaluate_gives_sacrebleus_scores_for_what_the_server_returned(dhyan, toy_server, client):
    sources, references = write_test_set(lambda text: text.replace("red", "crimson"))
    run = dhyan(toy_server, "evaluate", "test.tsv", "--save-hypotheses=saved", "--format=jsonl")
    saved, report = Path("saved").read_text().splitlines(), json.loads(run.out)
    assert saved == [translation.text for translation in client.translate(sources)]
    assert 30 < report["bleu"]["score"] == sacrebleu.corpus_bleu(saved, [references]).score < 100
    assert report["chrf"]["score"] == sacrebleu.corpus_chrf(saved, [references]).score
    assert "case:mixed" in report["bleu"]["signature"]


def test_evaluate_can_forgive_case_and_punctuation(dhyan, toy_server):
    def bleu(*flags):
        return float(dhyan(toy_server, "evaluate", "test.tsv", *flags).out.split()[1])

    write_test_set(str)
    careful = bleu("--no-punctuation")
    write_test_set(lambda text: text.upper().replace(" ", " , ") + " ?")
    assert bleu("--lowercase", "--no-punctuation") == careful > 80
    assert max(bleu("--lowercase"), bleu("--no-punctuation")) < 20


def test_models_and_health(dhyan, toy_server, client):
    [model] = client.models()
    assert dhyan(toy_server, "models").out.splitlines()[1].split()[:2] == ["toy", model.version]
    listed = json_format.Parse(dhyan(toy_server, "models", "--format=jsonl").out, pb.Model())
    assert listed.limits.max_texts == model.limits.max_texts > 0
    assert dhyan(toy_server, "health", "--service=liveness").out == "SERVING\n"


def test_a_bundle_is_served_by_a_private_server(dhyan, tiny_bundle, monkeypatch):
    monkeypatch.setenv("DHYAN_TOKEN_FILE", "meant-for-a-deployed-server")
    run = dhyan(None, "translate", "--bundle", tiny_bundle, "lal ghar pani")
    assert (run.status, run.out, run.err) == (0, "water house red\n", "")


def test_a_private_server_that_cannot_start_says_why(dhyan):
    Path("empty").mkdir()
    assert "manifest.json" in dhyan(None, "translate", "--bundle", "empty", "lal").failure


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("translate --input missing.txt", "missing.txt: No such file"),
        ("translate lal --output nowhere/out", "cannot write"),
        ("translate lal --input file", "not both"),
        ("translate lal --local", "--server cannot go with --local"),
        ("translate lal --beam-size 999", "beam_size"),
        ("translate lal --beam-size many", "--beam-size"),
        ("translate lal --model klingon", "klingon"),
        ("translate lal --encoding klingon", "not a text encoding"),
        ("translate lal --term ghar", "SOURCE=TARGET"),
        ("translate lal ghar --prefix red", "exactly one TEXT"),
        ("translate lal --heatmap --attention none", "--attention none"),
        ("translate lal --tls-cert only.pem", "certificate and its key"),
        ("align lal", "needs a TARGET"),
        ("evaluate /dev/null", "has no pairs"),
        ("health --service klingon", "NOT_FOUND"),
    ],
)
def test_a_failure_is_one_line_that_names_the_cause(dhyan, toy_server, arguments, cause):
    assert cause in dhyan(toy_server, *arguments.split()).failure


def test_start_up_imports_nothing_that_only_some_commands_need():
    script = "import sys, dhyan_client.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"sacrebleu", "rich", "onnxruntime", "torch"} & set(loaded)
