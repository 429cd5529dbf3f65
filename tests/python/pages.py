"""What a reviewer does on the page."""


def name(page, number):
    return page.get_by_label(f"Name of sub-class {number}", exact=True)


def merge(page, number, into):
    page.select_option(f"#into-{number}", str(into))
    page.click(f"#merge-{number}")


def save(desk, page, file="names.json"):
    with page.expect_download() as saved:
        page.click("#save")
    saved.value.save_as(desk / file)
    return desk.json(file)


def pending(page):
    return int(page.inner_text("#pending").split()[0])


def move(page, source, count, to):
    """Moves the first items of a sub-class, and gives their ids."""
    page.click(f"#all-{source}")
    for at in range(count):
        page.locator(".members input").nth(at).check()
    labels = page.locator(".members label").all_inner_texts()[:count]
    page.select_option("#target", str(to))
    page.click("#move")
    page.keyboard.press("Escape")
    return [it.replace("item ", "") for it in labels]


def shown_by(page):
    """Each item's sub-class and name, by going through every row's dialog as a user would."""
    script = """() => [...document.querySelectorAll("[data-subclass]")].flatMap((row) => {
      const [number, found] = [row.dataset.subclass, new Set()];
      row.querySelector(`#all-${number}`).click();
      for (let before = -1; before < found.size; document.querySelector("#next")?.click()) {
        before = found.size;
        for (const label of document.querySelectorAll(".members label"))
          found.add(label.textContent.replace("item ", ""));
      }
      document.querySelector("#close").click();
      const count = parseInt(row.querySelector(".facts").textContent) || 0;
      if (count !== found.size) throw new Error(`${number} has ${found.size}, not ${count}`);
      return [...found].map((item) => [item, [number, row.querySelector("input").value]]);
    })"""
    return {item: tuple(place) for item, place in page.evaluate(script)}
