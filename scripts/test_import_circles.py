"""The check finds each way of closing a circle, and nothing that only looks like one."""

import subprocess
import sys
from pathlib import Path

import pytest

import import_circles

# `b` imports `a`, and each case says what `a` holds.
CRATE = {
    "lib.rs": """
        mod a;
        mod outer;
        pub use a::A;
        pub use outer::{B, b as function};
        mod prelude { pub(crate) use crate::outer::B; }
    """,
    "outer/mod.rs": "pub mod b; pub(crate) use self::b::{B, b};",
    "outer/b.rs": "use crate::A; pub struct B; pub const fn b() {} define!(Generated);",
}


def write_crate(folder: Path, a: str) -> Path:
    for name, code in {**CRATE, "a.rs": f"pub struct A;\n{a}"}.items():
        (folder / "src" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "src" / name).write_text(code)
    return folder / "src/lib.rs"


@pytest.mark.parametrize(
    "a",
    [
        "use crate::outer::b::B;",
        "use crate::B;",
        "use super::{outer::{B as _}, function as g};",
        "use crate::outer::{self}; fn f() { outer::b() }",
        "use crate::outer::b::Generated;",
        "use crate::prelude::*; fn f(_: B) {}",
        "pub use crate::B; fn f(_: B) {}",
        "fn f() { crate::function() }",
        "fn f<'a>(_: &'a str) { let _ = ('\"', \"//\", super::B::new()); }",
        "macro_rules! m { () => { $crate::B } }",
        "mod inner { use super::super::B; }",
        "#[cfg(test)] mod tests { fn f() {} } use crate::B;",
    ],
)
def test_a_circle_is_found(tmp_path: Path, a: str) -> None:
    [circle] = import_circles.circles(write_crate(tmp_path, a))
    assert "a.rs uses" in circle and "b.rs uses" in circle


@pytest.mark.parametrize(
    "a",
    [
        "pub use crate::B;",
        "use other::outer::B;",
        "pub(in crate::outer::b) struct C;",
        "use crate::prelude::*;",
        "/// See [`crate::B`].\n/* use crate::B; */ fn f() {}",
        'const TEXT: [&str; 2] = ["crate::B", r#""crate::B"#];',
        "#[cfg(test)] mod tests { fn f() {} use crate::B; }",
    ],
)
def test_this_is_no_import(tmp_path: Path, a: str) -> None:
    assert not list(import_circles.circles(write_crate(tmp_path, a)))


@pytest.mark.parametrize(("a", "status"), [("", 0), ("use crate::B;", 1)])
def test_the_command_fails_on_a_circle(tmp_path: Path, a: str, status: int) -> None:
    write_crate(tmp_path, a)
    command = [sys.executable, import_circles.__file__, str(tmp_path)]
    assert subprocess.run(command, capture_output=True).returncode == status
