import click
import pytest

from dhyan_client.cli.reading import Source
from dhyan_client.cli.table import read_pairs

PAIRS = [("चाय पियो", "Drink tea"), ('"हाँ" कहो', 'Say "yes"'), ("नहीं", '"No."')]
CLEAN = "".join(f"{source}\t{target}\n" for source, target in PAIRS)


@pytest.fixture
def read(tmp_path):
    def read(content, encoding="utf-8", header=None):
        (tmp_path / "pairs.tsv").write_bytes(content.encode(encoding))
        rows = read_pairs(Source(tmp_path / "pairs.tsv", encoding), header)
        return [(row.source, row.target) for row in rows]

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\n" + CLEAN.replace("\n", "\n\t\n\n"),
        CLEAN.replace("\t", " \t ").replace("\n", "\t\n"),
        CLEAN.replace("\n", "\t0-1 1-0\n"),
        CLEAN.replace('Say "yes"', '"Say ""yes"""'),
        "\ufeffHindi\tEnglish\n" + CLEAN,
        "Hindi (Devanagari)\tEnglish translation\n" + CLEAN,
        "source_text\treference\n" + CLEAN,
        "id\ttarget\tsource\n" + "".join(f"7\t{target}\t{source}\n" for source, target in PAIRS),
        '"' + CLEAN.replace('"', '""').replace("\t", '"\t"').replace("\n", '"\n"')[:-1],
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_pairs(read, content):
    assert read(content) == PAIRS
    assert read(content, "utf-16") == PAIRS


def test_the_header_flag_overrides_the_guess(read):
    assert read("vakya\tmatlab\n" + CLEAN, header=True) == PAIRS
    assert read("hi\ten\n", header=False) == [("hi", "en")]


def test_a_word_with_itself_is_no_header(read):
    assert read("hindi\tHindi\n") == [("hindi", "Hindi")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("\t", ","), ":1: expected a source, a tab and a target"),
        (CLEAN + "\n\tno source\n", ":5: expected a source"),
        (CLEAN + "a\tstray\ttab\n", ":4: more columns than the first row's 2"),
        ("1\tहाँ\tYes\n", ":1: the first column is an id"),
        ("id\thindi\tenglish\n1\tहाँ\tYes\n", ":1: the first column is an id"),
    ],
)
def test_a_bad_row_is_named(read, content, message):
    with pytest.raises(click.ClickException, match=message):
        read(content)
