"""What goes wrong, played by shell scripts in place of gsmax and NVIDIA's tools."""

import signal
import sys
import time
from pathlib import Path

import pytest

from acceptance import footprint
from acceptance.settings import MEGABYTE

METRICS = '{"neurons": 10, "neurons_alive": 10, "fine": {"masked_match": 0.7}}'
DEMO = f'[ "$1" = demo ] && mkdir "$3" && echo \'{METRICS}\' > "$3/metrics.json" && exit 0'
CHECK_THEN_DEMO = ("--device", "cpu", "--stage", "check", "--stage", "demo")


def hanging(fake, tmp_path):
    """A gsmax whose check never ends, and the file in which it names a child of its own."""
    pid = tmp_path / "pid"
    return fake("gsmax", f"{DEMO}\necho stuck >&2; sleep 600 & echo $! > '{pid}'; wait"), pid


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(pid):
    try:
        return not Path(f"/proc/{pid.read_text().strip()}/cmdline").read_bytes()
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_a_failing_stage_does_not_stop_the_next(start, fake):
    binary = fake("gsmax", f"{DEMO}\necho 'no driver' >&2; exit 1")
    run = start("--binary", binary, *CHECK_THEN_DEMO).wait()
    assert run.code == 1
    assert run.statuses == {"check": "failed", "demo": "finished"}
    assert "exit code 1" in run.row("stage `check`")[1]
    assert "no driver" in run.log
    assert "no driver" in run.stderr


def test_a_failing_run_does_not_hide_the_others(start, fake):
    run = start("--binary", fake("gsmax", "exit 1"), "--device", "cpu", "--stage", "runs").wait()
    assert run.code == 1
    assert run.row("whole runs")[1].startswith("0 of 4 pass; not backbones (gsmax discover exited")


def test_a_stage_that_times_out_ends_with_its_children(start, fake, tmp_path):
    binary, pid = hanging(fake, tmp_path)
    run = start("--binary", binary, *CHECK_THEN_DEMO, "--limit", "check=5").wait()
    assert run.code == 1
    assert run.statuses == {"check": "timed out", "demo": "finished"}
    assert "stuck" in run.log
    wait_until(lambda: is_gone(pid))


def test_an_interrupt_still_writes_the_table(start, fake, tmp_path):
    binary, pid = hanging(fake, tmp_path)
    run = start("--binary", binary, *CHECK_THEN_DEMO)
    wait_until(lambda: pid.exists() and pid.read_text())
    run.process.send_signal(signal.SIGTERM)
    assert run.wait().code == 1
    assert run.statuses == {"check": "interrupted", "demo": "interrupted"}
    wait_until(lambda: is_gone(pid))


@pytest.mark.parametrize(
    ("racecheck", "status", "met"),
    [
        ("echo '== RACECHECK SUMMARY: 0 hazards displayed'", "finished", "yes"),
        ("echo '== RACECHECK SUMMARY: 2 hazards displayed'; exit 1", "failed", "**no**"),
        ("echo '== RACECHECK SUMMARY: 0 hazards displayed'; exit 1", "failed", "**no**"),
        ("echo 'Device not supported'", "failed", "**no**"),
        ("sleep 600", "timed out", "not judged"),
    ],
)
def test_memcheck_is_kept_whatever_racecheck_does(start, fake, racecheck, status, met):
    fake("nvidia-smi", 'case "$2" in *name) echo Some Card;; *) echo 580.1;; esac')
    memcheck = "[ $GSMAX_POOL = off ] && echo '== ERROR SUMMARY: 0 errors'"
    fake("compute-sanitizer", f"if [ $2 = memcheck ]; then {memcheck}; else {racecheck}; fi")
    limit = "sanitizers=5" if status == "timed out" else "sanitizers=100"
    run = start("--binary", fake("gsmax", ""), "--stage", "sanitizers", "--limit", limit).wait()
    assert run.statuses == {"sanitizers": status}
    assert run.code == (status != "finished")
    assert run.row("card")[1].startswith("Some Card")
    assert run.row("driver")[1] == "580.1"
    assert run.row("memcheck")[1:] == ["0 errors", "clean", "yes"]
    assert run.row("racecheck")[3] == met


def test_stages_without_their_means_say_so(start, fake, monkeypatch):
    binary = fake("gsmax", "")
    monkeypatch.setenv("PATH", str(binary.parent))
    run = start("--binary", binary, "--stage", "sanitizers", "--stage", "cifar").wait()
    assert run.code == 0
    assert run.row("stage `sanitizers`")[1] == "skipped: compute-sanitizer is not on the PATH"
    assert run.row("stage `cifar`")[1] == "skipped: it needs --data"
    assert run.row("commit")[1] == "unknown"


@pytest.mark.parametrize(
    "wrong", [("--binary", "missing"), ("--limit", "check"), ("--cpu-match", "53")]
)
def test_wrong_usage_is_named(start, fake, wrong):
    run = start("--binary", fake("gsmax", ""), *wrong).wait()
    assert run.code == 2
    assert f"{wrong[0]}: {wrong[1]} is not" in run.stderr


def test_the_warm_footprint_leaves_out_tuning_and_what_others_hold(fake, tmp_path):
    used = tmp_path / "used"
    used.write_text("100")
    fake("nvidia-smi", f"cat '{used}'")
    program = f"""
import pathlib, time
for megabytes in ("900", "400"):
    pathlib.Path({str(used)!r}).write_text(megabytes)
    time.sleep(2 * {footprint.WARM_SECONDS})
print("done")
"""
    _, memory = footprint.run("program", [sys.executable, "-c", program])
    assert memory == {
        "warm_footprint_bytes": 300 * MEGABYTE,
        "peak_footprint_bytes": 800 * MEGABYTE,
    }
