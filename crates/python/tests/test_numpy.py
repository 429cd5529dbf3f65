"""`gsmax.discover`, and the snippets in the docs."""

import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import gsmax

ROOT = Path(__file__).resolve().parents[3]


def clusters():
    random, fine = np.random.default_rng(0), np.repeat([0, 1, 2], [80, 30, 50])
    return 6 * random.normal(size=(3, 12))[fine] + random.normal(size=(160, 12)), fine


def test_any_array_and_any_labels_give_the_same_sub_classes():
    x, fine = clusters()
    names = np.array(["cat", "cat", "dog"])[fine]
    for embeddings, labels in [
        (x, names),
        (np.asfortranarray(x).astype(">f4"), names.astype(object)),
        (x.astype(np.float16), (fine == 2)[:, None]),
        (x.tolist(), (fine // 2 * 7 - 3).tolist()),
    ]:
        found = gsmax.discover(embeddings, labels)
        assert (found.subclass == fine).all() and (found.classes[fine] == np.ravel(labels)).all()
        assert (found.predicted == np.ravel(labels)).all() and found.stability.min() > 0.9
        assert found.confidence.min() > 0.9 and np.median(found.ground) < 0.1


@pytest.mark.parametrize("asked", [["auto", 2], {"dog": np.int64(2)}])
def test_a_forced_split_is_called_arbitrary(asked):
    x, fine = clusters()
    with pytest.warns(UserWarning, match="dog: its split is arbitrary"):
        found = gsmax.discover(x, np.array(["cat", "cat", "dog"])[fine], asked)
    assert found.classes.tolist() == ["cat", "cat", "dog", "dog"]
    assert [it[0] for it in found.counts.values()] == [2, 1] and found.stability[2:].max() < 0.6


def test_an_item_without_a_label_is_placed():
    x, fine = clusters()
    labels = np.where(np.arange(len(x)) % 10 == 0, None, fine // 2)
    assert (gsmax.discover(x, labels).subclass == fine).all()


def test_a_wild_cell_is_named():
    x, fine = clusters()
    x[5, 3] = 1e9
    with pytest.warns(UserWarning, match="row 5 in column 3"):
        assert (gsmax.discover(x, fine // 2).subclass == fine).all()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((np.ones(3), [0, 0, 0]), "shape (3,)"),
        ((np.ones((3, 2)), [0, 0]), "shape (2,), but there are 3"),
        (([[0.0], [np.inf]], [0, 0]), "row 1 holds inf"),
        (([[0.0] * 99 + [np.nan]], [0]), "row 0 holds NaN"),
        ((np.ones((2, 2)), [0, 0], "many"), "'many'"),
        ((np.ones((2, 2)), [0, 0], 999), "999"),
        ((np.ones((2, 2)), [0, 0], {"cod": 2}), "'cod'"),
        ((np.ones((2, 2)), [0, 0], "auto", 0, 0.0), "granularity is 0"),
        ((np.ones((2, 2)), [0, 0], "auto", -1), "seed is -1"),
    ],
)
def test_a_wrong_argument_is_named(arguments, words):
    with pytest.raises(ValueError, match=re.escape(words)):
        gsmax.discover(*arguments)


def test_another_thread_runs_meanwhile_and_its_ctrl_c_ends_the_search():
    # To its end this search would take many minutes.
    x = np.random.default_rng(0).standard_normal((4_000_000, 2), np.float32)
    labels = np.arange(len(x)) % 2000
    # A job that a shell starts in the background ignores Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        gsmax.discover(x, labels)


def test_pytorch_is_not_needed():
    code = (
        "import sys; sys.modules['torch'] = None; import gsmax; gsmax.discover([[0], [1]], [0, 1])"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    "page", ["README.md", "docs/python.md", "tests/stored/1/manual.md", "tests/stored/2/manual.md"]
)
def test_the_snippets_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    snippets = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert snippets
    exec("\n".join(snippets), {})
