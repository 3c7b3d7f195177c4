"""Fails if modules of a crate import each other in a circle: scripts/circles.py SRC...

A module counts together with its children, and may use what its own parent defines.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

Module = tuple[str, ...]


def paths_in(tree: str) -> Iterator[Module]:
    """Each path of a use tree, such as `a::{b, c::{d, e}}`."""
    while innermost := re.search(r"([\w:]*)\{([^{}]*)\}", tree):
        spelt_out = ",".join(innermost[1] + name.strip() for name in innermost[2].split(",") if name.strip())
        tree = tree.replace(innermost[0], spelt_out)
    return (tuple(path.split(" as ")[0].strip().split("::")) for path in tree.split(","))


def circles(source: Path) -> Iterator[str]:
    code: dict[Module, str] = {}
    for file in source.rglob("*.rs"):
        parts = file.relative_to(source).with_suffix("").parts
        without_tests = file.read_text().split("#[cfg(test)]\nmod tests {")[0]
        if file.stem != "tests":
            code[parts[:-1] if file.stem in ("mod", "lib") else parts] = re.sub(r"//.*", "", without_tests)
    # What each module passes on from a child.
    homes = {
        (*module, path[-1]): (*module, *path)
        for module, text in code.items()
        for tree in re.findall(r"\buse ([^;]*);", text)
        for path in paths_in(tree)
        if (*module, path[0]) in code and len(path) > 1
    }

    def home_of(path: Module) -> Module:
        for length in range(1, len(path) + 1):
            if path[:length] not in code:
                return home_of(homes[path[:length]]) if path[:length] in homes else path[: length - 1]
        return path

    imports: dict[str, set[str]] = defaultdict(set)
    for module, text in code.items():
        trees = re.findall(r"\buse ((?:crate|super)::[^;]*);", text) + re.findall(r"\b(?:crate|super)(?:::\w+)+", text)
        for first, *rest in (path for tree in trees for path in paths_in(tree)):
            used = home_of((*(module[:-1] if first == "super" else ()), *rest))
            parting = next(
                (depth for depth, pair in enumerate(zip(module, used, strict=False)) if len(set(pair)) > 1), None
            )
            if parting is not None:
                imports["::".join(module[: parting + 1])].add("::".join(used[: parting + 1]))
    while True:
        try:
            return graphlib.TopologicalSorter(imports).prepare()
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            imports[circle[0]].remove(circle[1])
            yield f"{source}: {' uses '.join(circle)}"


found = [circle for source in sys.argv[1:] for circle in circles(Path(source))]
sys.exit("\n".join(found) or 0)
