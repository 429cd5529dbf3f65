"""Sets of texts from NLTK's data, which the constants of the search were not fitted to."""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np

from .sources import Array, Source

# By WordNet's numbers for animals, artefacts, foods and people.
BRANCHES = {
    "05": "bird fish insect reptile amphibian mollusk dog rodent",
    "06": "clothing vessel weapon musical_instrument furniture tool building fabric drug",
    "13": "beverage cheese cake bread edible_fruit meat sauce vegetable",
    "18": "musician writer scientist athlete relative serviceman politician painter",
}
# The Brown corpus's letters for hobbies, lore, essays, science and three kinds of fiction.
GENRES, WORKS, FEWEST_WORDS = "efgjklp", 8, 25

Kinds = dict[tuple[str, str], list[str]]


def drawn(kinds: Kinds, most: int) -> Source:
    """Up to so many texts for each pair of a coarse and a fine label."""
    random = np.random.default_rng(0)
    rows: Array = np.array(
        [
            (texts[at], coarse, f"{coarse} {fine}")
            for (coarse, fine), texts in kinds.items()
            for at in random.permutation(len(texts))[:most]
        ]
    )
    return Source(*random.permutation(rows).T)


def senseval(data: Path, _split: str) -> Source:
    """Passages with one of four words, by the sense that it has there."""
    kinds: Kinds = defaultdict(list)
    for word in ("hard", "interest", "line", "serve"):
        file = (data / f"senseval/{word}.pos").read_text("latin-1")
        for sense, passage in re.findall(r'senseid="(.+?)"/>(.*?)</context>', file, re.DOTALL):
            kinds[word, sense].append(" ".join(re.sub("<.+?>", "", passage).split()))
    return drawn(kinds, 200)


def brown(data: Path, _split: str) -> Source:
    """Paragraphs of some genres, by the work that they are from."""
    kinds: Kinds = defaultdict(list)
    for genre in GENRES:
        for work in range(1, WORKS + 1):
            file = (data / f"brown/c{genre}{work:02}").read_text()
            for paragraph in re.split(r"\n\s*\n\s*\n", file):
                words = [tagged.rsplit("/", 1)[0] for tagged in paragraph.split()]
                if len(words) >= FEWEST_WORDS:
                    kinds[genre, str(work)].append(" ".join(words))
    return drawn(kinds, 100)


def wordnet(data: Path, _split: str) -> Source:
    """Definitions of nouns, by the branch of the hierarchy that they are in."""
    definitions, children, senses = {}, defaultdict(list), defaultdict(list)
    for line in (data / "wordnet/data.noun").read_text().splitlines():
        if not line.startswith(" "):
            head, gloss = line.split(" | ", 1)
            number, field, _, _, word = head.split()[:5]
            definitions[number] = gloss.split('; "')[0].strip()
            senses[field, word].append(number)
            for parent in re.findall(r" @i? (\d{8}) n", head):
                children[parent].append(number)

    def below(number: str) -> set[str]:
        return set(children[number]).union(*map(below, children[number]))

    kinds: Kinds = {}
    for field, words in BRANCHES.items():
        for word in words.split():
            largest = max(map(below, senses[field, word]), key=len)
            kinds[field, word] = [definitions[number] for number in sorted(largest)]
    return drawn(kinds, 120)


OUTSIDE: dict[str, tuple[Callable[[Path, str], Source], list[str]]] = {
    "Senseval": (senseval, ["minilm"]),
    "Brown": (brown, ["minilm"]),
    "WordNet": (wordnet, ["minilm"]),
}
