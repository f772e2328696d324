"""A toy language that a tiny model learns in seconds: translate each word, and reverse them."""

from random import Random

WORDS = {
    "lal": "red",
    "nila": "blue",
    "hara": "green",
    "ghar": "house",
    "pani": "water",
    "chai": "tea",
    "kitab": "book",
    "raat": "night",
    "din": "day",
    "phul": "flower",
    "nadi": "river",
    "dost": "friend",
}

RECIPE = """
name = "toy"
source_language = "toy"
target_language = "en"

[text]
scripts = ["Latin", "Devanagari"]
romanise = true

[network]
source_vocabulary = 200
target_vocabulary = 200
embedding = 32
encoder = 24
decoder = 48
attention = 24

[noise]
subwords = 0

[training]
epochs = {epochs}
batch_tokens = 400
learning_rate = 0.01
dropout = 0.05

[[train]]
path = "train.tsv"

[[dev]]
path = "dev.tsv"
"""


def translate(source):
    """'lal 25 ghar.' gives 'house 25 red.'"""
    words = source.removesuffix(".").split()
    return " ".join(WORDS.get(word, word) for word in reversed(words)) + "." * source.endswith(".")


def sentences(count, seed):
    """Two to seven different words, of which some are numbers."""
    random = Random(seed)
    for _ in range(count):
        words = random.sample(list(WORDS), random.randint(2, 7))
        words = [str(random.randrange(2, 999)) if random.random() < 0.08 else w for w in words]
        yield " ".join(words) + random.choice(["", "."])


def held_out():
    """Sentences that training never sees, since they are its dev file."""
    return [sentence for sentence in sentences(60, seed=2) if sentence.count(" ") > 1]


def write_recipe(folder, epochs=6, pairs=4000):
    for name, sources in [("train", sentences(pairs, seed=1)), ("dev", held_out())]:
        rows = "".join(f"{source}\t{translate(source)}\n" for source in sources)
        (folder / f"{name}.tsv").write_text(rows, encoding="utf-8")
    recipe = folder / "toy.toml"
    recipe.write_text(RECIPE.format(epochs=epochs), encoding="utf-8")
    return recipe
