"""The cache of features, as the command uses it."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def entries(desk):
    with (
        suppress(sqlite3.Error),
        closing(
            sqlite3.connect(f"file:{desk}/cache/gsmax/features.v2.sqlite?mode=ro", uri=True)
        ) as cache,
    ):
        return cache.execute("SELECT count(*) FROM entries").fetchone()[0]
    return 0


def start(desk, line):
    command = [desk.binary, *line.split(), "--device", "cpu"]
    return subprocess.Popen(command, cwd=desk.path, env=desk.environment, stderr=subprocess.DEVNULL)


def numbers(desk, count):
    desk.table("t.csv", ["text"], *([f"{it} " * 9] for it in range(count)))


def test_an_encoding_that_is_killed_keeps_its_work(desk, tiny_bert):
    numbers(desk, 200_000)
    with start(desk, f"embed t.csv --backbone {tiny_bert} --out x.npy") as process:
        while not entries(desk.path):
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    numbers(desk, 100)
    fresh, _ = desk.embed(f"t.csv --backbone {tiny_bert}", GSMAX_CACHE_MB="0")
    assert (desk.embed(f"t.csv --backbone {tiny_bert}")[0] == fresh).all()
    assert 100 < entries(desk.path) < 200_000


def test_it_is_private_and_keeps_to_its_limit_where_an_earlier_release_made_it(desk, tiny_bert):
    (folder := desk / "cache/gsmax").mkdir(0o755, parents=True)
    (folder / "thumbnails-12288.v1").write_bytes(bytes(2_000_000))
    (folder / "tuning.json").write_text("{}")
    numbers(desk, 6000)
    desk.embed(f"t.csv --backbone {tiny_bert}", GSMAX_CACHE_MB="1")
    assert folder.stat().st_mode & 0o077 == 0 and (folder / "tuning.json").exists()
    assert 500_000 < sum(it.stat().st_size for it in folder.iterdir()) <= 1_000_002


def test_a_half_filled_cache_costs_no_memory(desk, tiny_resnet):
    def peak():
        # A process that this one starts would inherit its own peak.
        line = f"embed photos --backbone {tiny_resnet} --pixels 64 --out x.npy --device cpu"
        command = [sys.executable, "-c", MEASURE, desk.binary, *line.split()]
        return int(
            subprocess.check_output(command, cwd=desk.path, env=desk.environment).split()[-1]
        )

    desk.photos(["a"], each=1500)
    empty = peak()
    for item, path in enumerate(sorted((desk / "photos/a").iterdir())):
        # Each batch has another number of new pictures.
        if item % 256 < 100 + item // 256 * 15:
            path.write_bytes(path.read_bytes() + b" ")
    assert peak() < 1.2 * empty
