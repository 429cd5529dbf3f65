"""Every stage on the CPU, with the real binary: GSMAX_BINARY, or else the debug build."""

import importlib.util
import os
import random
import re
from pathlib import Path

BINARY = os.environ.get("GSMAX_BINARY", Path(__file__).parents[3] / "target/debug/gsmax")


def write_cifar(folder):
    folder.mkdir()
    noise = random.Random(0)
    for name, items in (("train.bin", 300), ("test.bin", 200)):
        labels = (bytes([item % 100 // 5, item % 100]) for item in range(items))
        (folder / name).write_bytes(b"".join(pair + noise.randbytes(3072) for pair in labels))
    return folder


def test_every_stage_on_the_cpu(start, tmp_path):
    options = "--device cpu --group 5 --group ragged --dtype bf16 --compiler aot_eager --profile"
    stages = ("check", "operator", "precompile", "kernels", "training", "demo", "cifar")
    stages += ("runs", "encoders", "tuning", "experiments")
    skipped = dict.fromkeys(("sanitizers", "suite"), "skipped")
    options += " --experiment paper --megabytes 1"
    options += "".join(f" --stage {it}" for it in (*stages, *skipped) if it != "precompile")
    # A busy machine must not fail this test.
    limits = [f"--limit={stage}=1000" for stage in stages]
    data = write_cifar(tmp_path / "cifar")
    run = start("--binary", BINARY, "--data", data, "--commit", "c0ffee", *options.split(), *limits)
    run.wait()

    assert run.code == 0, run.stderr
    assert run.statuses == dict.fromkeys(stages, "finished") | skipped
    files = {"acceptance.md", "acceptance.json", "acceptance.log", "torch-profile.txt", "paper-0"}
    assert {path.name for path in run.out.iterdir()} == files
    assert (run.out / "acceptance.md").read_text() == run.stdout
    assert "| yes |" not in run.stdout
    assert run.row("commit")[1] == "c0ffee"
    assert re.fullmatch(r"[\d.]+ MB, needs glibc 2\.\d+", run.row("binary")[1])
    assert run.row("stage `sanitizers`")[1] == "skipped: it needs a GPU"

    has_triton = importlib.util.find_spec("triton") is not None
    assert ("interpreted" if has_triton else "skipped") in run.row("Triton")[1]
    for group in ("5", "ragged"):
        for direction in ("forward", "backward"):
            *speeds, triton = run.row(f"bf16 | {group} | {direction}")[3:8]
            assert all(float(speed) > 0 for speed in speeds)
            assert bool(triton) == has_triton

    for op in ("gsmax_forward", "gsmax_backward"):
        records = [r for r in run.stages["kernels"]["records"] if r.get("op") == op]
        moved = [record["bytes"] for record in records if record["by"] != "copy"]
        assert max(moved) < 1.05 * min(moved), "both sides count the same bytes"

    assert re.match(r"[\d.]+ times: gsmax [\d,]+; PyTorch", run.row("WRN-10-1")[1])
    assert "of 10 neurons alive" in run.row("`gsmax demo`")[1]
    assert run.row("whole runs")[1] == "7 of 7 pass"
    assert "times: gsmax" in run.row("minilm: items per second")[1]
    assert "masked vote" in run.row("`cifar100-wrn --head paper`")[1]
    (cifar,) = run.stages["cifar"]["records"]
    assert 0 < cifar["training_seconds"] < cifar["seconds"]


def test_the_filter_experiment(start, tmp_path):
    noise = random.Random(0)
    for name in ("data_batch_1.bin", "test_batch.bin"):
        records = (bytes([item]) + noise.randbytes(3072) for item in range(10))
        (tmp_path / name).write_bytes(b"".join(records))
    options = "--device cpu --stage experiments --experiment filters --seed 1"
    run = start("--binary", BINARY, "--data", tmp_path, *options.split())
    run.wait()
    assert run.code == 0, run.stderr
    assert (run.out / "filters-1/filters.png").exists()
    assert "angle" in run.row("`cifar10-maxout`, seed 1")[1]
