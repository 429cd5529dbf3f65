"""Says how often a run's suggested names fit the fine classes that `--truth` gave it.

A picture's name must be that of the commonest fine class in its sub-class. A text's must be
nearer to that class's name than to that of any other sub-class's, by MiniLM.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np

import gsmax

SHOWN = 20


def judge_pictures(parts: list[dict[str, Any]], truths: list[str]) -> None:
    for count in (1, 3):
        hits = [
            truth in part.get("set_apart_by", [])[:count]
            for part, truth in zip(parts, truths, strict=True)
        ]
        print(f"among the first {count}: {100 * np.mean(hits):.1f}")


def judge_texts(parts: list[dict[str, Any]], truths: list[str], known: list[str]) -> None:
    names = {
        "phrases": [it.get("name", "?") for it in parts],
        "three words": [", ".join(it.get("set_apart_by", ["?"])[:3]) for it in parts],
    }
    for title, own in names.items():
        nearest = (gsmax.embed(own, "minilm") @ gsmax.embed(known, "minilm").T).argmax(1)
        print(f"{title}: {100 * np.mean(np.array(known)[nearest] == truths):.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("items", choices=["pictures", "texts"])
    options = parser.parse_args()
    classes = json.loads((options.run / "metrics.json").read_text())["classes"]
    parts = [part for it in classes for part in it["subclasses"]]
    truths = [it["mostly"][0].replace("_", " ") for it in parts]
    if options.items == "pictures":
        judge_pictures(parts, truths)
    else:
        judge_texts(parts, truths, sorted(set(truths)))
    for at in np.linspace(0, len(parts) - 1, SHOWN).astype(int):
        print(f"| {truths[at]} | {parts[at].get('name', '')} |")


if __name__ == "__main__":
    main()
