"""The one way into the native search, for `discover` and `Discoverer` alike."""

import json
import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _tables
from ._progress import Progress, warn


@dataclass(frozen=True)
class Items:
    """A path or a table, with the names of the columns that have a role."""

    source: str | _tables.Table
    columns: dict[str, str]
    labels: list[Any] | None = None

    @property
    def rows(self) -> int | None:
        return None if isinstance(self.source, str) else len(self.source[0][1])

    def labelled(self, y: Any) -> "Items":
        """`y` has a label or a gap for each row, or is the name of a column."""
        if y is None:
            return self
        if isinstance(y, str):
            return Items(self.source, self.columns | {"label": y})
        if isinstance(self.source, str):
            raise ValueError("a file or folder brings its own labels, so y can only name a column")
        labels = _tables.labels_of(y, len(self.source[0][1]))
        return replace(self._with_column("label", labels), labels=labels)

    def judged(self, predictions: Any) -> "Items":
        """`predictions` has a label or probabilities for each row, or names a column."""
        if predictions is None:
            return self
        if isinstance(predictions, str):
            return replace(self, columns=self.columns | {"prediction": predictions})
        if self.rows is None:
            raise ValueError("the predictions for a file or folder must be a column or a Path")
        guesses = _tables.likeliest(predictions, self.labels)
        return self._with_column("prediction", _tables.labels_of(guesses, self.rows))

    def _with_column(self, role: str, values: list[Any]) -> "Items":
        assert not isinstance(self.source, str)
        name = role
        while any(name == taken for taken, _ in self.source):
            name += "_"
        table = [*self.source, (name, _tables.texts(values))]
        return replace(self, source=table, columns=self.columns | {role: name})


def vectors(values: Any) -> Items:
    return Items([("embedding", _tables.matrix(values))], {"embedding": "embedding"})


def others(items: Any, named: dict[str, str], has_labels: bool = False) -> Items | None:
    """None for a plain array of numbers."""
    if _tables.is_path(items):
        return Items(os.fspath(items), named)
    table = _tables.columns_of(items, keeps_numbers=bool(named) or has_labels)
    return table and Items(table[0], table[1] or named)


@dataclass(frozen=True)
class Found:
    placed: dict[str, NDArray[Any]]
    findings: dict[str, Any]
    classes: NDArray[Any]

    @property
    def owners(self) -> NDArray[Any]:
        """Each sub-class's class."""
        return np.repeat(self.classes, [len(it["subclasses"]) for it in self.findings["classes"]])

    @property
    def stability(self) -> NDArray[np.float32]:
        parts = (part for it in self.findings["classes"] for part in it["subclasses"])
        return np.array([part["stability"] for part in parts], np.float32)


def search(
    items: Items,
    settings: dict[str, Any],
    out: str | None,
    device: str,
    progress: bool | None,
) -> Found:
    """`settings` are a recipe's, but for the forms that Python gives `subclasses` in."""
    given = {key: value for key, value in settings.items() if value is not None}
    given |= {"subclasses": _tables.counts_of(given["subclasses"], items.labels)}
    given |= {"seed": _tables.seed_of(given["seed"]), "granularity": float(given["granularity"])}
    if not np.isfinite(given["granularity"]):
        raise ValueError(f"the granularity is {given['granularity']}")
    text = json.dumps(given | {"columns": items.columns}, default=int)
    with Progress(progress) as listener:
        placed, described = _native.search(items.source, text, out, device, listener)
    findings = json.loads(described)
    warn(findings["flaws"] + findings["warnings"])
    names = [it["name"] for it in findings["classes"]]
    if items.labels is None:
        return Found(placed, findings, np.array(names))
    labels = [items.labels[row] for row in placed["rows"].tolist()]
    return Found(placed, findings, _tables.classes_of(names, labels, placed["label"]))
