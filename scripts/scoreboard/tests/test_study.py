"""The study rewrites the sources, so it must keep up with them."""

import re

import pytest

from scoreboard import study


@pytest.mark.parametrize("change", study.CHANGES, ids=lambda it: it.title)
def test_a_change_fits_one_place_and_changes_it(change):
    assert study.changed(change) != (study.ROOT / "crates" / change.file).read_text()


def test_each_constant_that_is_marked_as_studied_is():
    patterns = {(it.file, it.pattern) for it in study.CHANGES}
    for crate in ("search", "tune"):
        for path in (study.ROOT / "crates" / crate / "src").glob("*.rs"):
            for name in re.findall(r"Studied\.\n(?:pub )?const (\w+)", path.read_text()):
                file = f"{crate}/src/{path.name}"
                assert (file, study.constant(file, name, "").pattern) in patterns, name
