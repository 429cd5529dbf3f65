"""Fails if source files of a Rust crate import each other, directly or through others.

A file imports the files that define what its `use` lines and its paths name, however many
re-exports lie between. `mod` lines, `pub use` lines, comments and test modules import nothing.
Method calls are not followed, since that would take the compiler's types.
"""

import argparse
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\bb?r(\#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL
)
MODULE = re.compile(r"((?:#\[[^\]]*\]\s*)*)(?:pub(?:\([^)]*\))?\s+)?\bmod\s+(\w+)\s*([;{])")
USE = re.compile(r"(\bpub(?:\([^)]*\))?\s+)?\buse\s+([^;<]+);")
PATH = re.compile(r"(?<![\w.])(?<!::)\w+(?:::\w+)*")
ITEM = re.compile(r"\b(?:const|enum|fn|static|struct|trait|type|macro_rules!)\s+(?=(\w+))")
KEYWORDS = ("crate", "self", "super")

Names = tuple[str, ...]
# For each file, the files that it imports, each with a path that shows it.
Imports = dict[Path, dict[Path, str]]
# The names that are being looked up, since globs may lead back to them.
Seen = frozenset[tuple["Module", str]]


@dataclass(eq=False)
class Module:
    file: Path
    parent: "Module | None"
    children: dict[str, "Module"] = field(default_factory=dict)
    items: set[str] = field(default_factory=set)
    aliases: dict[str, Names] = field(default_factory=dict)
    globs: list[Names] = field(default_factory=list)
    mentions: set[Names] = field(default_factory=set)

    def family(self) -> Iterator["Module"]:
        yield self
        for child in self.children.values():
            yield from child.family()


def code_of(file: Path) -> str:
    return NOT_CODE.sub(" ", file.read_text(encoding="utf-8"))


def split_block(code: str) -> tuple[str, str]:
    """What lies before and after the brace that closes an open one."""
    depth = 1
    for brace in re.finditer("[{}]", code):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return code[: brace.start()], code[brace.end() :]
    raise ValueError("a module's brace is not closed")


def leaves(tree: str) -> Iterator[tuple[str, Names]]:
    """Each name that a `use` tree brings in, with its path."""
    stems: list[Names] = [()]
    for text, end in re.findall(r"([^{},]*)([{},]|$)", tree):
        written, _, alias = " ".join(text.split()).partition(" as ")
        path = stems[-1] + tuple(re.findall(r"\w+|\*", written))
        if end == "{":
            stems.append(path)
        elif written:
            path = path[:-1] if written == "self" else path
            yield alias or path[-1], path
        if end == "}":
            stems.pop()


def parse(code: str, file: Path, folder: Path, parent: Module | None) -> Module:
    """A module whose children's files are in `folder`."""
    module, own = Module(file, parent), ""
    while found := MODULE.search(code):
        attributes, name, opening = found.groups()
        own, code = own + code[: found.start()], code[found.end() :]
        if opening == "{":
            source, (body, code) = file, split_block(code)
        else:
            flat = folder / f"{name}.rs"
            source = flat if flat.exists() else folder / name / "mod.rs"
            body = code_of(source)
        if "cfg(test)" not in attributes:
            module.children[name] = parse(body, source, folder / name, module)
    own += code
    for public, tree in USE.findall(own):
        for name, path in leaves(tree):
            if name == "*":
                module.globs.append(path[:-1])
                continue
            module.aliases[name] = path
            if not public:
                module.mentions.add(path)
    own = re.sub(r"\bpub\(in [^)]*\)", " ", USE.sub(" ", own))
    module.items = set(ITEM.findall(own))
    paths = {tuple(path.split("::")) for path in PATH.findall(own)}
    # A lone name that a child module also has is a variable or a field.
    module.mentions |= paths - {(name,) for name in [*KEYWORDS, *module.children]}
    return module


def resolve(module: Module, path: Names, seen: Seen = frozenset()) -> Module | None:
    """The module of this crate that `path` names, or that defines what it names."""
    name, rest = path[0], path[1:]
    if name == "crate" and module.parent:
        return resolve(module.parent, path, seen)
    step = {"crate": module, "self": module, "super": module.parent}.get(name)
    # A function may have its module's name, but no path goes on from a function.
    if rest or name not in module.aliases:
        step = step or module.children.get(name)
    if step:
        if not rest:
            return step
        # A name that a module neither lists nor imports was defined there by a macro.
        is_unlisted = not (step.globs or rest[0] in step.aliases or rest[0] in step.children)
        return resolve(step, rest, seen) or (step if is_unlisted and rest[0] != "super" else None)
    if (module, name) in seen:
        return None
    seen |= {(module, name)}
    if module.aliases.get(name, (name,)) != (name,):
        return resolve(module, module.aliases[name] + rest, seen)
    if name in module.items:
        return module
    sources = (resolve(module, glob, seen) for glob in module.globs)
    found = (resolve(source, path, seen) for source in sources if source)
    return next(filter(None, found), None)


def imports(root: Path) -> Imports:
    """Those of the crate whose `lib.rs` or `main.rs` is `root`."""
    graph: Imports = {}
    for module in parse(code_of(root), root, root.parent, None).family():
        for path in sorted(module.mentions):
            target = resolve(module, path)
            if target and target.file != module.file:
                graph.setdefault(module.file, {}).setdefault(target.file, "::".join(path))
    return graph


def circles(root: Path) -> Iterator[str]:
    """Circles that share no import, until the rest of the crate has none."""
    graph = imports(root)
    while True:
        try:
            TopologicalSorter(graph).prepare()
            return
        except CycleError as error:
            steps = pairwise(reversed(error.args[1]))
            yield "\n".join(f"  {a} uses {graph[a].pop(b)}" for a, b in steps)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crates", nargs="*", type=Path, help="their folders (default: all)")
    crates = parser.parse_args().crates or [ROOT, ROOT / "kernels", *sorted(ROOT.glob("crates/*"))]
    roots = [crate / "src" / name for crate in crates for name in ("lib.rs", "main.rs")]
    roots = [root for root in roots if root.exists()]
    if not roots:
        raise SystemExit("there is no src/lib.rs or src/main.rs in those folders")
    found = [f"an import circle:\n{circle}" for root in roots for circle in circles(root)]
    if found:
        raise SystemExit("\n".join(found))
    print("no files import each other")


if __name__ == "__main__":
    main()
