"""Markdown tables."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .job import Record

UNMEASURED = "not measured"


@dataclass(frozen=True)
class Row:
    """A line of the summary. `met` is None when there is nothing to judge it by."""

    what: str
    result: str
    target: str = ""
    met: bool | None = None


def pass_count_row(what: str, checks: Sequence[Record], target: str) -> Row:
    """Counts the records of `Job.record_checks`, and names the first few that failed."""
    failed = [record["check"] for record in checks if not record["passed"]]
    count = f"{len(checks) - len(failed)} of {len(checks)} pass"
    return Row(what, count + "".join(f"; not {it}" for it in failed[:3]), target, not failed)


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "".join(f"| {' | '.join(map(_escape, line))} |\n" for line in lines)


def _escape(cell: str) -> str:
    return cell.replace("|", "\\|")
