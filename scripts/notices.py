"""Prints the licences of the crates that go into the downloads, which those licences ask to be passed on."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

SHIPPED = ["ludo-cli", "ludo-capi", "ludo-server", "ludo-rl", "ludo-wasm", "ludo-words"]
TARGETS = ["x86_64-unknown-linux-gnu", "x86_64-pc-windows-gnu", "aarch64-apple-darwin", "wasm32-unknown-unknown"]
LICENCE_FILES = ("LICENSE", "LICENCE", "COPYING", "NOTICE", "UNLICENSE")


def cargo(*arguments: str) -> str:
    return subprocess.run(["cargo", *arguments, "--locked"], stdout=subprocess.PIPE, text=True, check=True).stdout


def linked_crates() -> set[str]:
    """Each as its name and its version, such as "serde v1.0.0"."""
    selection = [f"--package={name}" for name in SHIPPED] + [f"--target={name}" for name in TARGETS]
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", *selection)
    return {" ".join(line.split()[:2]) for line in tree.splitlines()}


def main() -> None:
    linked = linked_crates()
    metadata = json.loads(cargo("metadata", "--format-version=1", *(f"--filter-platform={name}" for name in TARGETS)))
    crates_by_text = defaultdict(list)
    print("Ludo RL's programs and libraries contain these Rust crates. Their sources are on https://crates.io.\n")
    for package in metadata["packages"]:
        crate = f"{package['name']} v{package['version']}"
        if package["source"] is None or crate not in linked:
            continue
        print(f"{crate}: {package['license']}")
        # A crate that bundles C code has that code's licence in a folder below.
        for file in sorted(Path(package["manifest_path"]).parent.rglob("*")):
            if file.name.upper().startswith(LICENCE_FILES) and file.is_file():
                crates_by_text[file.read_text(errors="replace").strip()].append(crate)
    for text, crates in crates_by_text.items():
        print(f"\n{'=' * 80}\n{', '.join(crates)}\n\n{text}")


if __name__ == "__main__":
    main()
