"""Whichever kernel of a card is wrong, a command's result is right. The driver is emulated."""

import fcntl
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

import hub_models

ROOT = Path(__file__).resolve().parents[2]
BINARY = os.environ.get("GSMAX", ROOT / "target/debug/gsmax")

pytestmark = pytest.mark.skipif(
    (sys.platform, platform.machine()) != ("linux", "x86_64"),
    reason="the emulator needs x86-64 Linux",
)


@pytest.fixture(scope="session")
def driver():
    """The folder of the emulated driver, which the Rust tests may be building at the same time."""
    folder = Path(BINARY).resolve().parent / "emulator/plain"
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run(["make", "-s", "-C", ROOT / "crates/emulator", f"OUT={folder}"], check=True)
    return str(folder)


@pytest.fixture
def card(desk, driver):
    """Runs a program on the emulated card, and gives its messages."""
    settings = {"LD_LIBRARY_PATH": driver, "GSMAX_NVIDIA_LIBRARIES": driver, "GSMAX_CACHE_MB": "0"}

    def run(command, code=0, **more):
        command = [BINARY, *command.split()] if isinstance(command, str) else command
        environment = desk.environment | settings | more
        done = subprocess.run(
            command, cwd=desk.path, env=environment, capture_output=True, text=True, timeout=300
        )
        assert done.returncode == code, done.stderr
        return done.stderr

    return run


def texts(desk):
    hub_models.text_model(desk / "model", 50, **hub_models.TINY, intermediate_size=64)
    desk.table("t.csv", ["text"], ["one"], ["and another text"])
    return "embed t.csv --backbone model --out out/x.npy", lambda: np.load(desk / "out/x.npy")


def pictures(desk):
    sizes = {"patch_size": 8, "image_size": 32, "intermediate_size": 64}
    hub_models.picture_model(desk / "model", "vit", **hub_models.TINY, **sizes)
    desk.photos(each=1)
    return "embed photos --backbone model --pixels 32 --out out/x.npy", lambda: np.load(
        desk / "out/x.npy"
    )


def search(desk):
    desk.embeddings({"fish": [12, 12], "tree": [12, 12]})
    line = "discover x.npy --labels labels.txt --subclasses 2 --out out/run"
    return line, lambda: np.array(
        [float(row["subclass"]) for row in desk.rows("out/run/assignments.csv")]
    )


def training(desk):
    desk.photos(each=8)
    network = "--set network.widths=[[8]] --set batch=8 --set precision=f32 --subclasses 1"
    line = (
        f"train images --backbone none --data photos --pixels 8 --epochs 1 {network} --out out/run"
    )
    weights = lambda: load_file(desk / "out/run/network/model.safetensors")  # noqa: E731
    return line, lambda: np.concatenate([it.ravel() for _, it in sorted(weights().items())])


def test_a_tuning_on_the_card_is_the_processors(desk, card):
    hub_models.text_model(desk / "model", 50, **hub_models.TINY, intermediate_size=64)
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list(it), 6)) for it in ["abc", "xyz"] * 16]
    desk.table("t.csv", ["text"], *([it] for it in words))
    line = "discover t.csv --backbone model --precision f32 --subclasses 2 --epochs 2"
    assert "are tuned" in card(f"{line} --device cuda --out card")
    desk.run(f"{line} --out run")
    desk.run(f"{line.removesuffix(' --epochs 2')} --tune off --out frozen")
    on_card, tuned, frozen = (
        np.load(desk / it / "features.npy") for it in ("card", "run", "frozen")
    )
    assert np.linalg.norm(on_card - tuned) < 0.05 * np.linalg.norm(frozen - tuned)


@pytest.mark.parametrize("kind", [*hub_models.KINDS, "siglip", "siglip-pictures"])
def test_each_family_on_the_card_is_the_processors(desk, card, kind):
    if kind in hub_models.KINDS:
        hub_models.later_model(desk / "model", kind, 50)
    else:
        hub_models.siglip_model(desk / "model", 32, 24)
    desk.table("t.csv", ["text"], ["one"], ["and another text, which is longer than a window"])
    desk.photos(each=1)
    items = "photos" if kind == "siglip-pictures" else "t.csv"
    line = f"embed {items} --backbone model --precision f32"
    assert "warning" not in card(f"{line} --device cuda --out card.npy")
    desk.run(f"{line} --out cpu.npy")
    gap, _ = hub_models.agreement(np.load(desk / "card.npy"), np.load(desk / "cpu.npy"))
    assert gap < 1e-4


@pytest.mark.parametrize("work", [texts, pictures, search, training])
def test_each_kernel_of_the_work_is_caught(desk, card, work):
    line, result = work(desk)

    def afresh(**settings):
        shutil.rmtree(desk / "out", ignore_errors=True)
        (desk / "out").mkdir()
        return card(line, **settings)

    assert "warning: the op" not in afresh()
    # With the verdicts known, only the work itself loads kernels.
    afresh(GSMAX_EMULATOR_LIST=str(desk / "kernels"))
    right, kernels = result(), sorted(set((desk / "kernels").read_text().split()))
    assert kernels
    for kernel in kernels:
        shutil.rmtree(desk / "cache/gsmax/cards")
        assert "gave wrong results" in afresh(GSMAX_EMULATOR_WRONG=f"^{kernel}$"), kernel
        np.testing.assert_allclose(result(), right, atol=0.01 * np.abs(right).max(), err_msg=kernel)


def test_python_starts_again_on_the_cpu_or_names_the_op(desk, card):
    texts(desk)
    program = """
import gsmax, pytest
expected = gsmax.embed(["one"], backbone="model", device="cpu")
with pytest.warns(UserWarning, match="using the CPU, because the op layer_norm"):
    assert (gsmax.embed(["one"], backbone="model") == expected).all()
with pytest.raises(RuntimeError, match="the op layer_norm"):
    gsmax.embed(["one"], backbone="model", device="cuda")
"""
    card([sys.executable, "-c", program], GSMAX_EMULATOR_WRONG="layer_norm")


def test_more_processes_than_gpus_are_refused(desk, card):
    launcher = "-m torch.distributed.run --standalone --nproc-per-node 2 -m gsmax"
    messages = card([sys.executable, *launcher.split(), *training(desk)[0].split()], code=1)
    assert "start no more processes on a machine than it has GPUs" in messages
