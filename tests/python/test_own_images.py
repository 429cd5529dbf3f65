"""`gsmax train images`: a user's own pictures, in one process and in several."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from safetensors.numpy import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

SCRATCH = "train images --data photos --backbone none --pixels 16 --subclasses 2 --set batch=8"
# Two layers, with no batch norm anywhere.
PLAIN = """
epochs = 1
batch = 16
subclasses = 2
data.format = "images"
augment = { shift = 1, crop = 0.7, jitter = 0.2 }
network = { name = "stack", stack.layers = [{ width = 8, kernel = 3 }, { width = 12 }] }
head.normalise_logits = false
"""


def weights(desk, run):
    return (desk / run / "network/model.safetensors").read_bytes()


def started(desk, line, launcher=None):
    command = [*(launcher or [desk.binary]), *line.split(), "--device", "cpu"]
    return subprocess.Popen(
        command, cwd=desk.path, env=desk.environment, stderr=subprocess.PIPE, text=True
    )


def wait_for(path, process):
    while not path.exists():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)


def torchrun(ranks=2):
    launcher = f"-m torch.distributed.run --standalone --nproc-per-node {ranks} -m gsmax"
    return [sys.executable, *launcher.split()]


def together(desk, line):
    process = started(desk, line, torchrun())
    messages = process.communicate()[1]
    assert process.returncode == 0, messages


def test_a_resnet_is_fine_tuned_and_ends_as_a_search_does(desk, tiny_resnet):
    desk.photos()
    flags = f"--backbone {tiny_resnet} --pixels 32 --epochs 3 --no-flip --set augment.jitter=0"
    summary = desk.run(f"train images --data photos --out run {flags}").stdout
    assert "On the 8 held-out items" in summary
    rows = desk.rows()
    assert [row["split"] for row in rows].count("held-out") == 8
    kinds = {(row["label"], int(row["item"][-6:-4]) % 2, row["subclass"]) for row in rows}
    assert len(kinds) == len({kind[2] for kind in kinds}) == 4
    assert "flip = false" in (desk / "run/network/recipe.toml").read_text()
    desk.run("predict run photos --out new.csv")
    assert [row["subclass"] for row in desk.rows("new.csv")] == [row["subclass"] for row in rows]

    log = [json.loads(line) for line in (desk / "run/log.jsonl").read_text().splitlines()]
    events = EventAccumulator(str(desk / "run")).Reload()
    for tag in events.Tags()["scalars"]:
        assert [event.step for event in events.Scalars(tag)] == [1, 2, 3]
    for tag in ("loss", "accuracy"):
        values = [event.value for event in events.Scalars(tag)]
        assert values == pytest.approx([epoch[tag] for epoch in log])


def test_the_user_s_own_validation_split_is_never_trained_on(desk):
    desk.photos(each=12)
    shutil.move(desk / "photos", desk / "train")
    desk.photos(each=3)
    shutil.move(desk / "photos", desk / "val")
    (desk / "photos").mkdir()
    for split in ("train", "val"):
        shutil.move(desk / split, desk / "photos")
    assert "On the 6 validation items" in desk.run(f"{SCRATCH} --epochs 1 --out run").stdout
    uses = {(row["item"].split("/")[0], row["split"]) for row in desk.rows()}
    assert uses == {("train", "training"), ("val", "validation")}


def test_a_killed_run_resumes_to_the_same_bits_and_refuses_other_data(desk):
    desk.photos(each=24)
    line = f"{SCRATCH} --epochs 12 --set augment.crop=0.5 --set augment.jitter=0.2"
    desk.run(f"{line} --out whole")
    process = started(desk, f"{line} --out run")
    wait_for(desk / "run/network/checkpoint.safetensors", process)
    process.kill()
    process.communicate()
    assert not (desk / "run/metrics.json").exists()

    kept = (desk / "photos/down/00.png").read_bytes()
    shutil.copy(desk / "photos/down/01.png", desk / "photos/down/00.png")
    assert "data" in desk.run(f"{line} --out run --resume", 1).stderr
    (desk / "photos/down/00.png").write_bytes(kept)
    desk.run(f"{line} --out run --resume")
    assert weights(desk, "run") == weights(desk, "whole")
    assert desk.rows() == desk.rows("whole/assignments.csv")


def test_a_broken_picture_is_counted_and_one_that_breaks_in_mid_run_does_no_harm(desk):
    desk.photos(each=16)
    (desk / "photos/down/broken.png").write_bytes((desk / "photos/down/00.png").read_bytes()[:60])
    (desk / "photos/alone").mkdir()
    shutil.copy(desk / "photos/down/03.png", desk / "photos/alone")
    process = started(desk, f"{SCRATCH} --epochs 12 --out run")
    wait_for(desk / "run/network/checkpoint.safetensors", process)
    (desk / "photos/across/05.png").write_bytes(b"")
    messages = process.communicate()[1]
    assert process.returncode == 0 and "broken.png" in messages, messages
    assert desk.json("run/metrics.json")["skipped"] == 1
    assert [row["split"] for row in desk.rows() if row["label"] == "alone"] == ["training"]


def test_a_full_disk_is_named_and_the_same_command_then_ends_the_run(desk):
    desk.photos(each=16)
    line = f"{SCRATCH} --epochs 2 --out run --resume"
    for blocks in (8, 256):
        limited = ["bash", "-c", f'trap "" XFSZ; ulimit -f {blocks}; exec "$@"', "-", desk.binary]
        process = started(desk, line, limited)
        assert "File too large" in process.communicate()[1] and process.returncode == 1
    desk.run(line)
    desk.run(f"{SCRATCH} --epochs 2 --out whole")
    assert weights(desk, "run") == weights(desk, "whole")


# The finer heads have batch norm, but every rank gives them the whole batch.
@pytest.mark.parametrize("more", ["", "head.finer.heads = 2"], ids=["plain", "finer heads"])
def test_two_ranks_take_the_steps_of_one_process(desk, more):
    desk.photos(each=16)
    (desk / "plain.toml").write_text(PLAIN + more)
    line = "train plain.toml --data photos --pixels 8"
    desk.run(f"{line} --out one")
    desk.run(f"{line} --out still --set optimiser.rate=1e-12")
    together(desk, f"{line} --out two")
    one, two, start = (
        load_file(desk / run / "network/model.safetensors") for run in ("one", "two", "still")
    )
    for name in (name for name in one if name.endswith(("weight", "bias"))):
        step = np.abs(one[name] - start[name]).max()
        assert step > 1e-5 and np.abs(one[name] - two[name]).max() < 1e-3 * step


def test_two_ranks_of_which_one_is_killed_resume_to_the_same_bits(desk):
    desk.photos(each=24)
    line = f"{SCRATCH} --epochs 10"
    together(desk, f"{line} --out whole")
    process = started(desk, f"{line} --out run", torchrun())
    wait_for(desk / "run/network/checkpoint.safetensors", process)
    with open(f"/proc/{process.pid}/task/{process.pid}/children") as file:
        os.kill(int(file.read().split()[-1]), signal.SIGKILL)
    process.communicate()
    assert process.returncode != 0 and not (desk / "run/metrics.json").exists()
    together(desk, f"{line} --out run --resume")
    assert weights(desk, "run") == weights(desk, "whole")
