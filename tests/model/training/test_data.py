"""From rows to batches."""

from collections import Counter
from itertools import islice
from random import Random

import pytest
from msgspec.structs import replace

from dhyan_model.bundle import Shape
from dhyan_model.text import END, PAD, Kind, TextSettings, find_protected
from dhyan_model.training.batches import NO_GUIDE, Batch, Batches
from dhyan_model.training.corpus import load_corpora
from dhyan_model.training.example import Hole, bare, parse
from dhyan_model.training.recipe import DevFile, Noise, PairFile, Recipe, TrainFile
from dhyan_model.training.stream import Stream
from tests import toy

HINDI = TextSettings(("Latin", "Devanagari"), romanise=True)
QUIET = Noise(punctuation=0, subwords=0, terms=0, extras=0)


def write(path, *rows):
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


def recipe_of(folder, *files, **keys):
    dev = DevFile(write(folder / "dev.tsv", ("घर चलो।", "Go home.")))
    return Recipe("test", "hi", "en", files, (dev,), **keys)


def read(recipe, folder, count):
    stream = Stream(recipe, HINDI, load_corpora(recipe, HINDI, folder))
    return list(islice(stream.read(Random(1)), count))


def said(words):
    return " ".join(map(bare, words))


def test_training_folds_vowels_as_serving_does(tmp_path):
    folding = replace(HINDI, fold_vowels=True)
    file = TrainFile(write(tmp_path / "train.tsv", ("किताब zaroor पढ़ो", "Do read the book")))
    recipe = recipe_of(tmp_path, file, noise=QUIET)
    stream = Stream(recipe, folding, load_corpora(recipe, folding, tmp_path))
    assert said(next(stream.read(Random(1))).source) == "kitab zarur padho"


def test_numbers_become_twin_holes():
    example = parse("५ में से 25 भेजो", "Send 25 of 5.", HINDI)
    assert [word for word in example.source if isinstance(word, Hole)] == [
        Hole(Kind.NUMBER, 0),
        Hole(Kind.NUMBER, 1),
    ]
    assert example.target == ["▁Send", Hole(Kind.NUMBER, 1), "▁of", Hole(Kind.NUMBER, 0), "."]


@pytest.mark.parametrize("pair", [("5 आम", "five mangoes"), ("दस आम", "10 mangoes"), ("5", "55")])
def test_a_pair_whose_numbers_differ_is_left_out(pair):
    assert parse(*pair, HINDI) is None


def test_held_out_sentences_are_left_out_whatever_their_script_and_case(tmp_path):
    rows = [("Ghar chalo", "Let's go."), ("चलो", "go home"), ("रुको", "Wait!"), ("आओ", "Come.")]
    rows.append(("५ आम", "5 mangoes"))
    recipe = recipe_of(
        tmp_path,
        TrainFile(write(tmp_path / "train.tsv", *rows)),
        exclude=(PairFile(write(tmp_path / "test.tsv", ("ठहरो", "Wait."), ("५ आम", "Five"))),),
    )
    (corpus,) = load_corpora(recipe, HINDI, tmp_path)
    assert [said(example.target) for example in corpus] == ["Come ."]


def test_weights_set_the_share_of_each_file(tmp_path):
    files = [
        TrainFile(write(tmp_path / f"{word}.tsv", *[(word, word)] * 10), weight=weight)
        for word, weight in [("ek", 2.5), ("do", 0.3), ("teen", 0)]
    ]
    epoch = read(recipe_of(tmp_path, *files, noise=QUIET), tmp_path, 28)
    assert Counter(example.source[0] for example in epoch) == {"ek": 25, "do": 3}


def test_the_target_has_a_stop_only_where_the_source_has(tmp_path):
    train = TrainFile(write(tmp_path / "train.tsv", ("आओ।", "Come"), ("कौन है?", "Who is it?")))
    recipe = recipe_of(tmp_path, train, noise=replace(QUIET, punctuation=0.5))
    assert {(said(e.source), said(e.target)) for e in read(recipe, tmp_path, 60)} == {
        ("aao .", "Come ."),
        ("aao", "Come"),
        ("kaun hai ?", "Who is it ?"),
        ("kaun hai", "Who is it ?"),
    }


def test_names_are_swapped_on_both_sides_and_words_respelled(tmp_path):
    rows = [("कमल नहीं आया", "Kamal didn't come"), ("मुझे सुरेन्द्र मिला", "I met Surendra")]
    spellings = write(tmp_path / "spellings.tsv", ("नहीं", "nhi", "3"))
    noise = replace(QUIET, names=0.5, spelling=0.5, spelling_files=(spellings,))
    recipe = recipe_of(tmp_path, TrainFile(write(tmp_path / "train.tsv", *rows)), noise=noise)
    pairs = {(said(e.source), said(e.target)) for e in read(recipe, tmp_path, 200)}
    assert ("surendra nhi aaya", "Surendra didn't come") in pairs
    assert all(("kamal" in source) == ("Kamal" in target) for source, target in pairs)


def test_an_echo_reads_its_own_target_word_for_word(tmp_path):
    train = TrainFile(write(tmp_path / "train.tsv", ("कमल 5 बजे आया।", "Kamal came at 5.")))
    [echo] = read(recipe_of(tmp_path, train, noise=replace(QUIET, echoes=1)), tmp_path, 1)
    assert echo.source == ["kamal", "came", "at", Hole(Kind.NUMBER, 0), "."]
    assert echo.target == ["▁Kamal", "▁came", "▁at", Hole(Kind.NUMBER, 0), "."]
    assert echo.links == [(i, i) for i in range(5)]


def test_links_find_translations_and_filter_loose_pairs(tmp_path):
    pytest.importorskip("eflomal", reason="the `align` extra, which needs a C compiler")
    recipe = Recipe.read(toy.write_recipe(tmp_path, pairs=400))
    with recipe.train[0].path.open("a") as file:
        file.write("lal ghar\tred house and very many words that it does not say\n")
    recipe = replace(recipe, train=(replace(recipe.train[0], keep=0.9),))
    (corpus,) = load_corpora(recipe, HINDI, tmp_path)
    links = [(bare(e.source[i]), bare(e.target[j])) for e in corpus for i, j in e.links]
    right = sum(toy.WORDS.get(source, source) == target for source, target in links)
    assert right > 0.9 * len(links) > 1000
    assert not any("▁say" in example.target for example in corpus)


@pytest.fixture(scope="module")
def linked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("linked")
    recipe = Recipe.read(toy.write_recipe(folder, pairs=400))
    corpora = load_corpora(recipe, HINDI, folder)
    for example in corpora[0]:
        words = len(example.source) - (example.source[-1] == ".")
        example.links = [(i, words - 1 - i) for i in range(words)]
    return recipe, corpora


def test_batches_hold_the_ids_that_serving_would_use(linked):
    recipe, corpora = linked
    recipe = replace(recipe, noise=QUIET)
    stream = Stream(recipe, HINDI, corpora)
    codec = stream.learn_codec(Shape(200, 200))
    served = {
        tuple(codec.encode_source(source, []).ids)
        for source in toy.sentences(400, seed=1)
        if not find_protected(source, HINDI)
    }
    batch = Batch.unpack(next(iter(Batches(stream, codec, 400, 0, seed=1))))
    rows = [tuple(token for token in row if token != PAD) for row in batch.source.tolist()]
    plain = [row for row in rows if "<number" not in "".join(codec.source.pieces[t] for t in row)]
    assert len(plain) > 10
    assert set(plain) <= served


def test_under_heavy_noise_batches_stay_whole(linked):
    recipe, corpora = linked
    noise = Noise(0.5, 0.5, terms=0.5, extras=0.5, joins=0.5, spelling=0.5, borrowing=0.2)
    recipe = replace(recipe, noise=replace(noise, echoes=0.2))
    stream = Stream(recipe, HINDI, corpora)
    codec = stream.learn_codec(Shape(200, 200))

    def placeholders(vocabulary, row):
        pieces = (vocabulary.pieces[token].lstrip("▁") for token in row if token > END)
        return sorted(piece for piece in pieces if piece.startswith("<"))

    for packed in islice(Batches(stream, codec, 300, noise.subwords, seed=1), 30):
        batch = Batch.unpack(packed)
        assert 300 <= batch.target.numel() < 300 + batch.target.size(1)
        for source, target, words, guides in zip(*(part.tolist() for part in batch), strict=True):
            assert source.count(END) == target.count(END) == 1
            assert placeholders(codec.source, source) == placeholders(codec.target, target)
            assert {guide for pair in guides for guide in pair} <= {*words, NO_GUIDE}
