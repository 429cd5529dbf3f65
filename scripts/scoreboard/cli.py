"""Scores the search beside the methods that a user would try in its place."""

import argparse
import re
import sys
from pathlib import Path

from . import ours, study
from .board import Board, peer_score
from .peers import WITH_COUNTS, WITHOUT_COUNTS
from .scores import score
from .sets import SIZES, Set, sets, whole_clinc


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 scripts/scoreboard", description=__doc__)
    add = parser.add_argument
    add("--binary", required=True, type=Path, help="the gsmax executable")
    add("--data", required=True, type=Path, help="the folder with the data sets")
    add(
        "--split",
        choices=["train", "test", "outside"],
        default="train",
        help="choose defaults on train",
    )
    add("--seeds", type=int, default=3, help="default: %(default)s")
    add("--only", default="", metavar="PATTERN", help="take only the sets whose names match")
    add("--peers", default="", metavar="PATTERN", help="take only the peers whose names match")
    add(
        "--tune",
        default="minilm|e5",
        metavar="PATTERN",
        help="also tune on the raw items of these sets",
    )
    add("--sizes", action="store_true", help="score CLINC150 at several sizes instead")
    add(
        "--study",
        nargs="?",
        const="",
        metavar="PATTERN",
        help="vary the constants whose names match",
    )
    add("--cache", type=Path, default=Path("runs/scoreboard"), help="default: %(default)s")
    return parser


def add_scores(
    board: Board, data: Set, are_given: bool, seed: int, arguments: argparse.Namespace
) -> None:
    binary = arguments.binary
    if data.items is not None and re.search(arguments.tune, data.backbone):
        board.add("tuned", data, score(data, ours.discover(binary, data, are_given, seed, True)))
    board.add("frozen", data, score(data, ours.discover(binary, data, are_given, seed)))
    for name, peer in (WITH_COUNTS if are_given else WITHOUT_COUNTS).items():
        if re.search(arguments.peers, name):
            board.add(name, data, peer_score(name, peer, data, seed, arguments.cache))


def main() -> None:
    arguments = parser().parse_args()
    cache = arguments.cache = arguments.cache / arguments.split
    cache.mkdir(parents=True, exist_ok=True)
    binary, seeds = arguments.binary, range(arguments.seeds)
    if arguments.sizes:
        whole = whole_clinc(binary, arguments.data, cache)
        trials = [(whole.thinned(size, seed), seed) for size in SIZES for seed in seeds]
    else:
        wholes = sets(binary, arguments.data, arguments.split, cache, arguments.only)
        trials = [(data, seed) for it in wholes for seed in seeds for data in (it, it.uneven(seed))]
    if arguments.study is not None:
        study.run(trials, arguments.study, cache / "study")
        return
    boards = {True: Board("true counts"), False: Board("`auto`", arguments.sizes)}
    for data, seed in trials:
        print(f"{data.name}, seed {seed}", file=sys.stderr)
        for are_given, board in boards.items():
            add_scores(board, data, are_given, seed, arguments)
    print("\n".join(board.markdown() for board in boards.values()), end="")
