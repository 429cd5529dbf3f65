"""The one way into the native search, for `discover` and `Discoverer` alike."""

import json
import os
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _native, _tables
from ._progress import Progress


@dataclass(frozen=True)
class Items:
    """A path, an array or a table, with the names of the columns that have a role."""

    content: str | NDArray[np.float32] | _tables.Table
    columns: dict[str, str]
    labels: list[Any] | None = None
    predictions: _tables.Table | None = None
    examples: _tables.Table | None = None

    @property
    def rows(self) -> int | None:
        if isinstance(self.content, list):
            return len(self.content[0][1]) if self.content else 0
        return None if isinstance(self.content, str) else len(self.content)

    @property
    def source(self) -> Any:
        """What the native code takes."""
        if isinstance(self.content, np.ndarray):
            return self.content, self.labels and _tables.texts(self.labels)
        return self.content

    def labelled(self, y: Any) -> "Items":
        """`y` has a label or a gap for each row, or is the name of a column."""
        if y is None:
            return self
        if isinstance(y, str):
            if isinstance(self.content, np.ndarray):
                raise ValueError(f"X is an array, so it has no column {y!r}")
            return replace(self, columns=self.columns | {"label": y})
        if self.rows is None:
            raise ValueError("a file or folder brings its own labels, so y can only name a column")
        labels = _tables.labels_of(y, self.rows)
        if not isinstance(self.content, list):
            return replace(self, labels=labels)
        name = "label"
        while any(name == taken for taken, _ in self.content):
            name += "_"
        table = [*self.content, (name, _tables.texts(labels))]
        return replace(self, content=table, columns=self.columns | {"label": name}, labels=labels)

    def judged(self, predictions: Any) -> "Items":
        """`predictions` has a label or probabilities for each row, or names a column."""
        if predictions is None:
            return self
        if isinstance(predictions, str):
            return replace(self, columns=self.columns | {"prediction": predictions})
        return replace(self, predictions=_tables.predictions_of(predictions))

    def taught(self, examples: Any) -> "Items":
        """`examples` has a name or a gap for each row, or names a column."""
        if examples is None:
            return self
        if isinstance(examples, str):
            return replace(self, columns=self.columns | {"example": examples})
        names = _tables.texts(_tables.labels_of(examples, self.rows or len(examples)))
        return replace(self, examples=[("example", names)]) if any(names) else self


def vectors(values: Any, named: dict[str, str]) -> Items:
    return Items(_tables.matrix(values), named)


def others(items: Any, named: dict[str, str]) -> Items | None:
    """None for a plain array of numbers."""
    if _tables.is_path(items):
        return Items(os.fspath(items), named)
    if _tables.is_frame(items):
        return Items(_tables.columns_of(items), named)
    if not (sequence := _tables.sequence_of(items)):
        return None
    role, cells = sequence
    return vectors(cells, named) if role == "embedding" else Items([sequence], {role: role})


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


def tuning_of(tune: object) -> str:
    if isinstance(tune, bool | np.bool_):
        return "on" if tune else "off"
    if tune not in ("auto", "on", "off"):
        raise ValueError(f'tune is {tune!r}, but it must be "auto", "on" or "off"')
    return str(tune)


def precision_of(precision: object) -> str | None:
    if str(precision) not in ("auto", "int8", "16", "f32"):
        raise ValueError(f'precision is {precision!r}, but it must be "auto", "int8", 16 or "f32"')
    return None if precision == "auto" else str(precision)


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
        placed, described = _native.search(
            items.source, (items.predictions, items.examples), text, out, device, listener
        )
        findings = json.loads(described)
        for line in findings["warnings"]:
            listener.warned(line)
    names = [it["name"] for it in findings["classes"]]
    if items.labels is None:
        return Found(placed, findings, np.array(names))
    labels = [items.labels[row] for row in placed["rows"].tolist()]
    return Found(placed, findings, _tables.classes_of(names, labels, placed["label"]))
