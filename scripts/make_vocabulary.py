"""Writes the nouns from which pictures get their names. It takes WordNet's folder of data files.

Debian has that folder in `wordnet-base`. The package `wordfreq` says which words are common.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from wordfreq import zipf_frequency

OUT = Path(__file__).resolve().parents[1] / "crates/discover/vocabulary/nouns.txt"
# WordNet's numbers for the kinds of thing that can be seen, each with the least frequency of a
# word, as the logarithm of its uses in a billion words. Living things have rarer names.
ANIMAL, ARTEFACT, FOOD, OBJECT, PERSON, PLANT = 5, 6, 13, 17, 18, 20
LEAST = {ANIMAL: 2.4, PLANT: 2.6, FOOD: 2.9, ARTEFACT: 3.0, OBJECT: 3.0}
# A word stands for one of its first few senses.
SENSES = 3
# WordNet's other words for people go by origin, faith, looks or character.
PEOPLE = ["baby", "boy", "child", "crowd", "girl", "man", "person", "woman"]
# WordNet's first senses of these are people, or other things.
ANIMALS = (
    "adder badger beaver bunny chameleon cub cuckoo dalmatian dodo ewe gibbon gopher gull "
    "hammerhead heron jay ostrich piranha scorpion shrew skunk tiger warbler wasp weasel whale "
    "wolverine wren"
)
OFFENSIVE = re.compile(
    r"ethnic slur|offensive|derogatory|disparag|pejorative|obscen|vulgar|racial|\bslang\b"
)
# These also name something of which a sense is marked, but it is not what a reader would think of.
HARMLESS = ["cat", "cow", "dog", "frog", "goat", "pig", "rat", "snake"]
# WordNet does not mark these.
UNMARKED = ["ass", "bastard", "bitch", "cock", "coon", "gook", "jackass", "pussy", "tit"]
UNWANTED = ["dildo", "fetus", "foetus"]


class Sense(NamedTuple):
    kind: int
    words: list[str]
    is_offensive: bool
    is_one_thing: bool
    """Such as the Nile."""


def lines(path: Path) -> Iterator[str]:
    return (line for line in path.read_text().splitlines() if not line.startswith(" "))


def read_senses(folder: Path) -> dict[str, Sense]:
    records = {line[:8]: line for line in lines(folder / "data.noun")}
    senses = {}
    for key, line in records.items():
        facts, gloss = line.split(" | ", 1)
        _, kind, _, count, *rest = facts.split()
        usages = " ".join(records[it] for it in re.findall(r";u (\d{8}) n", facts))
        # Only what is said of people makes a word a slur.
        marks = f"{gloss} {usages}".replace("_", " ") if int(kind) == PERSON else ""
        is_offensive = bool(OFFENSIVE.search(marks)) or "obscenity" in usages
        senses[key] = Sense(int(kind), rest[: 2 * int(count, 16) : 2], is_offensive, "@i" in rest)
    return senses


def is_common(word: str, sense: Sense) -> bool:
    """A phrase's own frequency is not known, so it must be the first name of its sense."""
    *before, last = word.split("_")
    if not before:
        return bool(zipf_frequency(word, "en") >= LEAST[sense.kind])
    rarest = min(zipf_frequency(it, "en") for it in (*before, last))
    return len(before) == 1 and word == sense.words[0] and rarest >= LEAST[ARTEFACT] + 1


def main(folder: Path) -> None:
    senses, nouns, barred = read_senses(folder), set[str](), {*UNMARKED, *UNWANTED}
    for line in lines(folder / "index.noun"):
        word, _, count, *rest = line.split()
        own = [senses[key] for key in rest[-int(count) :]]
        if any(it.is_offensive for it in own) and word not in HARMLESS:
            barred.add(word)
        elif re.fullmatch("[a-z_]{3,}", word) and own[0].kind != PERSON:
            seen = (it for it in own[:SENSES] if it.kind in LEAST and not it.is_one_thing)
            if any(word in it.words[:2] and is_common(word, it) for it in seen):
                nouns.add(word)
    kept = {it for it in nouns if barred.isdisjoint(it.split("_"))} | {*PEOPLE, *ANIMALS.split()}
    ranked = sorted(kept, key=lambda it: ("_" in it, -zipf_frequency(it, "en"), it))
    OUT.write_text("".join(f"{it.replace('_', ' ')}\n" for it in ranked))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
