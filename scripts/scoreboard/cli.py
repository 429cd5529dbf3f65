"""Scores the search beside the methods that a user would try in its place."""

import argparse
import sys
from itertools import product
from pathlib import Path

from . import ours
from .board import Board, peer_score
from .peers import WITH_COUNTS, WITHOUT_COUNTS
from .scores import score
from .sets import sets


def parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python3 scripts/scoreboard", description=__doc__)
    add = parser.add_argument
    add("--binary", required=True, type=Path, help="the gsmax executable")
    add("--data", required=True, type=Path, help="the folder with the data sets")
    add("--split", choices=["train", "test"], default="train", help="choose defaults on train")
    add("--seeds", type=int, default=3, help="default: %(default)s")
    add("--ablation", type=Path, metavar="EXAMPLE", help="the built `ablation` example")
    add("--cache", type=Path, default=Path("runs/scoreboard"), help="default: %(default)s")
    return parser


def main() -> None:
    arguments = parser().parse_args()
    cache = arguments.cache / arguments.split
    cache.mkdir(parents=True, exist_ok=True)
    boards = {True: Board("true counts"), False: Board("`auto`")}
    for whole in sets(arguments.binary, arguments.data, arguments.split, cache):
        print(whole.name, file=sys.stderr)
        for seed, (are_given, board) in product(range(arguments.seeds), boards.items()):
            for data in (whole, whole.uneven(seed)):
                parts = ours.discover(arguments.binary, data, are_given, seed)
                board.add("gsmax", data, score(data, parts))
                if arguments.ablation:
                    for stage in ours.STAGES:
                        parts = ours.without(stage, arguments.ablation, data, are_given, seed)
                        board.add(f"no {stage.lower()}", data, score(data, parts))
                else:
                    for name, peer in (WITH_COUNTS if are_given else WITHOUT_COUNTS).items():
                        board.add(name, data, peer_score(name, peer, data, seed, cache))
    print("\n".join(board.markdown() for board in boards.values()), end="")
