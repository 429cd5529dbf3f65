"""The search as a scikit-learn estimator."""

import html
import io
import json
import operator
import os
import re
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _names, _native, _notebook, _search, _tables
from ._progress import Progress

OURS = ("item", "label", "predicted", "subclass", "confidence", "ground")
# What `assignments.csv` puts before text that a spreadsheet would run.
GUARD = re.compile(r"^'(?='*(?:[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]))")


class Discoverer(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Finds the sub-classes that hide in coarse labels, and places new items in them.

    `subclasses` is "auto", a count for every class, a list in the order of the sorted labels, or a
    dictionary for some of them. `granularity` scales what "auto" finds. `groups` gathers the
    sub-classes into so many broader ones. `backbone` and `pixels` turn
    pictures or texts into features. `tune` is "on", "off" or "auto", and says whether the
    backbone is trained further on the items; "auto" does that for texts. `precision` is
    "auto", "int8", 16 or "f32". `describe` suggests names for the sub-classes of pictures, from
    gsmax's own words or from the file `vocabulary`.
    The columns are needed only where a table leaves a doubt.
    `show_columns` puts each item's values of those columns, or of "all", on the page that is saved.
    `progress` shows a line always, never, or by default only for work that takes a while.

    After `fit`, `labels_` has each item's sub-class, or -1 if it could not be read. `classes_` are
    the coarse classes. By each sub-class's number, `subclass_classes_` has its class, `names_` its
    name, and `stability_` says how far to trust it. `label_errors_` and `slices_` are the run's
    tables of those names, and `choices_` says how the items were read.
    """

    def __init__(
        self,
        subclasses: _tables.Counts = "auto",
        granularity: float = 1.0,
        seed: int = 0,
        *,
        groups: int | None = None,
        backbone: str | os.PathLike[str] | None = None,
        pixels: int | None = None,
        tune: Literal["auto", "on", "off"] | bool = "auto",
        precision: str | int = "auto",
        describe: bool = False,
        vocabulary: str | os.PathLike[str] | None = None,
        text_column: str | None = None,
        path_column: str | None = None,
        embedding_column: str | None = None,
        feature_columns: str | Sequence[str] | None = None,
        id_column: str | None = None,
        show_columns: str | Sequence[str] | None = None,
        device: str = "auto",
        progress: bool | None = None,
    ) -> None:
        self.subclasses, self.granularity, self.seed = subclasses, granularity, seed
        self.groups = groups
        self.backbone, self.pixels, self.tune = backbone, pixels, tune
        self.precision, self.describe, self.vocabulary = precision, describe, vocabulary
        self.text_column, self.path_column = text_column, path_column
        self.embedding_column, self.id_column = embedding_column, id_column
        self.feature_columns, self.show_columns = feature_columns, show_columns
        self.device, self.progress = device, progress

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        predictions: Any = None,
        examples: Any = None,
        earlier: "Discoverer | str | os.PathLike[str] | None" = None,
    ) -> "Discoverer":
        """Searches `X`: an array, a tensor, a DataFrame, texts, pictures' paths, a file or folder.

        `y` has each item's coarse label, or is the name of their column. An item whose label is
        missing is placed in the class that it is most like. With no `y`, all are one class.

        `predictions` are a classifier's labels or probabilities, the name of their column, or the
        `Path` of a file. `earlier` is a fitted model or a run, whose numbers and names are kept.

        `examples` has the name of a sub-class for a few items, and None for the rest. It may also
        be the name of their column, the `Path` of a file, or a model or run whose edits serve.
        """
        items = self._items(X, y, reset=True)
        backbone = None if self.backbone is None else os.fspath(self.backbone)
        settings: dict[str, Any] = {"subclasses": self.subclasses, "granularity": self.granularity}
        settings |= {"seed": self.seed, "backbone": backbone, "pixels": self.pixels}
        settings["tune"] = _search.tuning_of(self.tune)
        settings["precision"] = _search.precision_of(self.precision)
        settings["describe"] = bool(self.describe)
        settings["vocabulary"] = self.vocabulary and os.fspath(self.vocabulary)
        settings["show_columns"] = self._shown()
        if isinstance(predictions, os.PathLike):
            settings["predictions"], predictions = os.fspath(predictions), None
        if isinstance(examples, os.PathLike):
            settings["examples"], examples = os.fspath(examples), None
        if self.groups is not None:
            settings["groups"] = _count(self.groups)
        with tempfile.TemporaryDirectory(prefix="gsmax-") as folder:
            run = os.path.join(folder, "run")
            if isinstance(earlier, Discoverer):
                earlier.save(os.path.join(folder, "earlier"))
                earlier = os.path.join(folder, "earlier")
            if isinstance(examples, Discoverer):
                settings["examples"] = os.path.join(folder, "reviewed")
                examples.save(settings["examples"])
                examples = None
            items = items.labelled(y).judged(predictions).taught(examples)
            settings["from"] = earlier and os.fspath(earlier)
            found = _search.search(items, settings, run, self.device, self.progress)
            self._open(run, found.classes)
        self.labels_ = _subclasses(found.placed, items.rows)
        header = pd.read_csv(io.BytesIO(self._files["assignments.csv"]), nrows=0).columns
        self._own = _own_columns(X, header, found.placed["rows"])
        return self

    def fit_predict(self, X: Any, y: Any = None) -> NDArray[np.int64]:
        """Fits, and gives `labels_`."""
        return self.fit(X, y).labels_

    def predict(self, X: Any, y: Any = None) -> NDArray[np.int64]:
        """Each item's sub-class: inside the class `y` where that is given, or else among all."""
        placed, rows = self._place(X, y, tabulate=False)
        return _subclasses(placed, rows)

    def place(self, X: Any, y: Any = None) -> pd.DataFrame:
        """The columns of `gsmax predict`, with a row for each item that could be read.

        `novelty` is higher the less an item fits any sub-class, and `new` says if it is above 1.
        """
        placed, _ = self._place(X, y, tabulate=True)
        frame = self._parsed(placed["table"].tobytes(), ["label", "predicted"])
        return self._typed(frame, _own_columns(X, frame.columns, placed["rows"]), self._has_novelty)

    def _place(self, X: Any, y: Any, tabulate: bool) -> tuple[dict[str, NDArray[Any]], int | None]:
        check_is_fitted(self)
        items = self._items(X, y, reset=False).labelled(y)
        with Progress(self.progress) as listener:
            request = json.dumps(items.columns), tabulate
            edits = self._files.get("edits.json", b"").decode() or None
            placed = _native.predict(
                self._model, edits, items.source, request, self.device, listener
            )
        return placed, items.rows

    def to_frame(self) -> pd.DataFrame:
        """The columns of `assignments.csv`, with a row for each item that could be read."""
        check_is_fitted(self)
        return self._typed(self._table("assignments.csv", ["label", "predicted"]), self._own)

    def _typed(
        self, frame: pd.DataFrame, own: pd.DataFrame | None, has_novelty: bool = False
    ) -> pd.DataFrame:
        ours: dict[str, Any] = {"subclass": np.int64, "confidence": np.float32}
        ours |= {"ground": np.float32}
        ours |= {"group": np.int64, "group_name": object} if self._has_groups else {}
        ours |= {"novelty": np.float32, "new": bool} if has_novelty else {}
        if "slices.csv" in self._files and "slice" in frame:
            ours["slice"] = pd.Int64Dtype()
        frame = _with_flags(frame, ["new"] if has_novelty else []).astype(ours)
        if own is not None:
            frame.index = own.index
            for name, column in own.items():
                if str(name) not in (*OURS, *ours, "name"):
                    frame[str(name)] = column
        return frame

    @property
    def slices_(self) -> pd.DataFrame:
        """Where the classifier of `predictions` fails, the worst first."""
        frame = self._table("slices.csv", ["label"])
        return frame.astype(
            {
                "slice": int,
                "items": int,
                "errors": int,
                "error_rate": float,
                "low": float,
                "high": float,
            }
        ).pipe(_with_flags, ["significant"])

    @property
    def label_errors_(self) -> pd.DataFrame:
        """The items whose labels may be wrong, the likeliest first."""
        frame = self._table("label_errors.csv", ["label", "predicted", "new_label"])
        return frame.astype({"ground": np.float32})

    def _table(self, name: str, of_classes: list[str]) -> pd.DataFrame:
        if name not in getattr(self, "_files", ()):
            raise AttributeError(f"this model has no {name}")
        return self._parsed(self._files[name], of_classes)

    def _parsed(self, table: bytes, of_classes: list[str]) -> pd.DataFrame:
        frame = pd.read_csv(io.BytesIO(table), dtype=str, keep_default_na=False, na_values=[""])
        frame = frame.map(_unguarded).rename(columns=_unguarded)
        classes = dict(zip(self._names, self.classes_.tolist(), strict=True))
        frame[of_classes] = frame[of_classes].map(
            lambda name: classes.get(name, name if isinstance(name, str) else None)
        )
        return frame

    def save(self, path: str | os.PathLike[str], overwrite: bool = False) -> None:
        """Writes a run folder that the command opens, with its `report.html`."""
        check_is_fitted(self)
        _native.write_run(os.fspath(path), self._files, overwrite, self._shown())

    def _shown(self) -> list[str]:
        names = [] if self.show_columns is None else self.show_columns
        return names.split(",") if isinstance(names, str) else list(map(str, names))

    @property
    def names_(self) -> NDArray[Any]:
        """Each sub-class's name, by its number."""
        if "names_" not in self.__dict__:
            raise AttributeError("this model has no names_, since it is not fitted")
        return _names.frozen(self.__dict__["names_"])

    @names_.setter
    def names_(self, _: Any) -> None:
        _names.refuse()

    def rename(self, names: Mapping[int, str]) -> "Discoverer":
        """Names some sub-classes by their numbers. Like each edit, `predict` and `save` keep it."""
        return self._edit(*({"rename": [_number(it), name]} for it, name in names.items()))

    def merge(self, subclasses: Iterable[int]) -> "Discoverer":
        """Joins sub-classes of one class, under the lowest of their numbers."""
        return self._edit({"merge": list(map(_number, subclasses))})

    def split(self, subclass: int) -> "Discoverer":
        """Takes back a sub-class's last merge, or else gives half of it the next free number."""
        return self._edit({"split": _number(subclass)})

    def move(self, items: Iterable[Any], to: int) -> "Discoverer":
        """Moves items, by their ids in `to_frame()`. A sub-class of another class relabels them."""
        ids = [items] if isinstance(items, str | os.PathLike) or not np.iterable(items) else items
        return self._edit({"move": [list(map(str, ids)), _number(to)]})

    def _edit(self, *edits: dict[str, Any]) -> "Discoverer":
        check_is_fitted(self)
        own = self._own
        with tempfile.TemporaryDirectory(prefix="gsmax-") as folder:
            run = os.path.join(folder, "run")
            _native.edit_run(run, self._files, json.dumps(edits))
            self._open(run, self.classes_)
        self._own, self.labels_ = own, self.labels_.copy()
        self.labels_[self.labels_ >= 0] = self._assigned()
        return self

    def _assigned(self) -> "pd.Series[int]":
        """Each item's sub-class, by its id."""
        table = io.BytesIO(self._files["assignments.csv"])
        frame = pd.read_csv(
            table, usecols=["item", "subclass"], dtype={"item": str}, na_filter=False
        )
        return frame["subclass"].set_axis(frame["item"].map(_unguarded))

    def _items(self, X: Any, y: Any, reset: bool) -> _search.Items:
        roles = {"text": self.text_column, "path": self.path_column}
        roles |= {"embedding": self.embedding_column, "id": self.id_column}
        if (listed := self.feature_columns) is not None:
            roles["features"] = listed if isinstance(listed, str) else ",".join(map(str, listed))
        named = {role: name for role, name in roles.items() if name is not None}
        X = _tables.plain(X)
        if reset:
            for stale in ("n_features_in_", "feature_names_in_"):
                self.__dict__.pop(stale, None)
        if items := _search.others(X, named):
            if reset and not named and _has_only_numbers(items) and not isinstance(y, str):
                validate_data(self, X, skip_check_array=True)
            return items
        checks = {"dtype": [np.float32, np.float64], "ensure_all_finite": "allow-nan"}
        return _search.vectors(validate_data(self, X, reset=reset, **checks), named)

    def _open(self, run: str, classes: NDArray[Any] | None = None) -> None:
        self._files, model, subclasses = _native.read_run(run)
        # A pickle holds one object once.
        stored = self._files["model.safetensors"]
        self._model = stored if stored == model else model
        described = json.loads(model[8 : 8 + int.from_bytes(model[:8], "little")])
        description = json.loads(described["__metadata__"]["gsmax"])
        self._has_groups = description.get("tree", {}).get("groups") is not None
        self._has_novelty = "novelty" in description
        self._names, self._own = description["classes"], None
        self.classes_ = np.array(self._names) if classes is None else classes
        self.choices_ = json.loads(self._files.get("metrics.json", b"{}")).get("choices", [])
        self._numbers, owners, names, stability = (list(it) for it in zip(*subclasses, strict=True))
        every = np.arange(self._numbers[-1] + 1)
        # A number that a merge has freed keeps the class of the one before it.
        places = np.searchsorted(self._numbers, every, "right").clip(1) - 1
        self.subclass_classes_ = self.classes_[np.array(owners)[places]]
        self.__dict__["names_"] = np.full(len(every), "", object)
        self.__dict__["names_"][self._numbers] = names
        self.stability_ = np.full(len(every), np.nan, np.float32)
        self.stability_[self._numbers] = np.array(stability, np.float32)

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A model that the second release pickled has none of these.
        added: dict[str, Any] = {"feature_columns": None, "show_columns": None}
        added |= {"tune": "off", "precision": "auto", "groups": None}
        added |= {"describe": False, "vocabulary": None}
        added |= (
            {"choices_": [], "_has_groups": False, "_has_novelty": False}
            if "labels_" in state
            else {}
        )
        super().__setstate__(added | state)

    def _summary(self) -> str:
        sizes = np.bincount(self.labels_[self.labels_ >= 0], minlength=len(self.stability_))
        columns = {"class": self.subclass_classes_, "items": sizes, "stability": self.stability_}
        columns |= {"name": self.names_} if self.names_.any() else {}
        table = pd.DataFrame(columns).loc[self._numbers]
        title = (
            f"{len(table)} sub-classes in {len(self.classes_)} classes, from {sizes.sum()} items"
        )
        assigned = dict(self._assigned().items())
        members = _notebook.typical_members(self._files.get("report.json", b"{}"), assigned)
        rows = _notebook.table(table, members)
        choices = "".join(f"<br>{html.escape(it)}" for it in self.choices_)
        return f"<p><code>{html.escape(repr(self))}</code> found {title}.{choices}</p>{rows}"

    @property
    def _repr_html_(self) -> Callable[[], str]:
        return self._summary if hasattr(self, "labels_") else super()._repr_html_

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        page = {"text/html": self._repr_html_()} if hasattr(self, "_repr_html_") else {}
        return {"text/plain": repr(self)} | page


def load(run: str | os.PathLike[str], device: str = "auto") -> Discoverer:
    """Opens any finished run of the command, or one that `Discoverer.save` has written."""
    model = Discoverer(device=device)
    model._open(os.fspath(run))
    if "assignments.csv" not in model._files:
        raise FileNotFoundError(f"{os.fspath(run)} has no assignments.csv, so it is not finished")
    model.labels_ = model._assigned().to_numpy(np.int64)
    return model


def _own_columns(X: Any, header: Iterable[str], rows: NDArray[Any]) -> pd.DataFrame | None:
    """These rows of the columns that a table of ours has only as text."""
    if not (isinstance(X, pd.DataFrame) and X.columns.is_unique):
        return None
    names = set(header)
    return X[[name for name in X.columns if str(name) in names]].iloc[rows]


def _with_flags(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return frame.assign(**{name: frame[name] == "true" for name in names if name in frame})


def _count(groups: Any) -> int:
    if (count := operator.index(groups)) < 1:
        raise ValueError(f"groups is {count}, but it must be 1 or more")
    return count


def _number(subclass: Any) -> int:
    if (number := operator.index(subclass)) < 0:
        raise ValueError(f"there is no sub-class {number}")
    return number


def _has_only_numbers(items: _search.Items) -> bool:
    """Whether they are a table with one number in each cell."""
    table = items.content if isinstance(items.content, list) else []
    return bool(table) and all(isinstance(it, np.ndarray) and it.size == len(it) for _, it in table)


def _subclasses(placed: dict[str, NDArray[Any]], rows: int | None) -> NDArray[np.int64]:
    subclasses = np.full(rows or placed["rows"][-1] + 1, -1, np.int64)
    subclasses[placed["rows"]] = placed["subclass"]
    return subclasses


def _unguarded(cell: Any) -> Any:
    return GUARD.sub("", cell) if isinstance(cell, str) else cell
