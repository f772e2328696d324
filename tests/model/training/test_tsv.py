import pytest

from dhyan_model.errors import ModelError
from dhyan_model.training.tsv import read_pairs

PAIRS = [("घर चलो।", "Let's go home."), ('उसने "हाँ" कहा', 'He said "yes"')]
CLEAN = "".join(f"{source}\t{target}\n" for source, target in PAIRS)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8"),
        ("\ufeff" + CLEAN, "utf-8"),
        (CLEAN.replace("\n", "\r\n"), "utf-8"),
        (CLEAN.replace("\n", "\r"), "utf-8"),
        (CLEAN.replace("\n", "\t\t\n\t\n"), "utf-8"),
        ("\n\n" + CLEAN.rstrip(), "utf-8"),
        ("\ufeffHindi\tEnglish\n" + CLEAN, "utf-8"),
        ("Hindi (Devanagari)\tEnglish\n" + CLEAN, "utf-8"),
        ('"घर चलो।"\t"Let\'s go home."\n"उसने ""हाँ"" कहा"\t"He said ""yes"""\n', "utf-8"),
        ("source_text\ttarget_text\n" + CLEAN, "utf-16"),
        ('घर चलो।\tLet\'s go home.\n"उसने ""हाँ"" कहा"\t"He said ""yes"""\n', "utf-8"),
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(tmp_path, text, encoding):
    (tmp_path / "pairs.tsv").write_bytes(text.encode(encoding))
    assert read_pairs(tmp_path / "pairs.tsv", encoding) == PAIRS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a\tb\n\nno tab\n", r"pairs.tsv:3: expected 2 tab-separated"),
        (b"a\tb\n\tb\n", r"pairs.tsv:2: .* found 1"),
        (b"a\tb\tc\n", r"pairs.tsv:1: .* found 3"),
        (b"a\tb\ncaf\xe9\tb\n", r"pairs.tsv:2: not utf-8"),
        (CLEAN.encode("utf-16"), r"pairs.tsv:1: .*--encoding"),
        ("a\tb\n".encode("utf-16-le"), r"pairs.tsv:1: .*--encoding"),
        (b"target\tsource\na\tb\n", "set reverse = true"),
        (b"source\ttarget\n", "has no pairs"),
    ],
)
def test_a_bad_row_is_reported_with_file_and_line(tmp_path, content, message):
    (tmp_path / "pairs.tsv").write_bytes(content)
    with pytest.raises(ModelError, match=message):
        read_pairs(tmp_path / "pairs.tsv", "utf-8")
