"""Times a reviewer's key presses and decisions on the page of a large run of texts."""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

ITEMS, CLASSES, SUBCLASSES, WRONG_LABELS, REPEATS = 100_000, 10, 200, 5000, 9

# Each event's time until the frame that shows its result has been painted.
STOPWATCH = """() => {
  window.times = [];
  const start = (event) => requestAnimationFrame(() => {
    const channel = new MessageChannel();
    channel.port1.onmessage = () => window.times.push(performance.now() - event.timeStamp);
    channel.port2.postMessage(0);
  });
  for (const kind of ["keydown", "click"]) window.addEventListener(kind, start, { capture: true });
}"""


def make_run(binary: str, folder: Path) -> None:
    random = np.random.default_rng(0)
    kinds = random.integers(SUBCLASSES, size=ITEMS)
    rows = 3 * random.normal(size=(SUBCLASSES, 32))[kinds] + random.normal(size=(ITEMS, 32))
    labels = kinds % CLASSES
    labels[:WRONG_LABELS] = (labels + random.integers(1, CLASSES, ITEMS))[:WRONG_LABELS] % CLASSES
    words = np.array(["".join(it) for it in random.choice(list("aeioubdklmnrst"), (5000, 6))])
    texts = words[np.column_stack([kinds, random.integers(len(words), size=(ITEMS, 12))])]
    frame = pd.DataFrame({"embedding": list(rows), "text": list(map(" ".join, texts))})
    frame.assign(label=labels).to_parquet(folder / "t.parquet")
    line = f"discover t.parquet --out run --subclasses {SUBCLASSES // CLASSES}"
    subprocess.run([binary, *line.split()], cwd=folder, check=True, capture_output=True)


def measure(page: Page, title: str, act: Callable[[int], object]) -> None:
    times = []
    for turn in range(REPEATS):
        page.wait_for_timeout(150)
        page.evaluate("window.times = []")
        act(turn)
        page.wait_for_function("() => window.times.length > 0")
        times.append(page.evaluate("window.times.at(-1)"))
    print(f"| {title} | {statistics.median(times):.0f} ms | {max(times):.0f} ms |")


def review(page: Page) -> None:
    def decide(turn: int) -> None:
        page.locator(".suspect").nth(turn).locator("button").nth(turn % 2).click()

    page.evaluate(STOPWATCH)
    print(page.inner_text("h1"), "and", page.inner_text("#left"))
    print("| action | median | slowest |\n| --- | ---: | ---: |")
    page.click("#name-0")
    measure(page, "a letter of a name", lambda _: page.keyboard.press("a"))
    measure(page, "Enter, to the next name", lambda _: page.keyboard.press("Enter"))
    page.click("#search")
    measure(page, "a letter of a search", lambda turn: page.keyboard.press("eat so in"[turn]))
    page.fill("#search", "")
    measure(page, "a decision", decide)
    page.click("#browse-suspects")
    measure(page, "the next item", lambda _: page.keyboard.press("ArrowRight"))
    measure(page, "a decision in the viewer", lambda turn: page.keyboard.press("kr"[turn % 2]))
    page.check("#tick-all")
    page.click("#relabel-ticked")
    page.click("#close")
    while page.locator("#more-suspects").count():
        page.click("#more-suspects")
    measure(page, "a decision, with all suspects decided and shown", decide)
    page.click("#name-0")
    measure(page, "a letter of a name, then", lambda _: page.keyboard.press("a"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    binary = str(parser.parse_args().binary.resolve())
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        make_run(binary, Path(folder))
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(Path(folder, "run/report.html").as_uri())
        print(f"The page opens in {time.perf_counter() - start:.1f} s.")
        review(page)


if __name__ == "__main__":
    main()
