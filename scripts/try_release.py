"""Tries each file of a release as its user would: in an empty folder, with no Rust on the PATH.

scripts/release calls this, with Wine and qemu set up for the files of other platforms.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import Any
from urllib.request import ProxyHandler, build_opener

from websockets.sync.client import connect

ROOT = Path(__file__).resolve().parent.parent
EVALUATOR = ROOT / "checkpoints/classic-2.safetensors"
# It has the die, a baseline's own randomness, the search and a network's values in it.
MATCH = shlex.split("match net@2 hard --rules mobile --players 3 --games 30 --luck-adjusted --seed 7 --json")
# The default run wins about 64% against Expert, and its closing match has a margin of under two points.
TRAINED_WIN_RATE = 0.58
LIMIT_SECONDS = 3600

# What the first file printed for each task. The others must print the same, whatever their platform.
first_outputs: dict[str, Any] = {}


def require(holds: object, failure: str) -> None:
    if not holds:
        raise SystemExit(f"error: {failure}")


def require_same(task: str, output: Any) -> None:
    first = first_outputs.setdefault(task, output)
    require(output == first, f"{task} differs between two files:\n{first}\n{output}")


def run(*command: str | Path) -> str:
    ended = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=LIMIT_SECONDS)
    require(ended.returncode == 0, f"{' '.join(map(str, command))} failed:\n{ended.stderr}")
    return ended.stdout


def launcher(program: Path) -> list[str | Path]:
    return ["wine", program] if program.suffix == ".exe" else [program]


def require_notices() -> None:
    require(any(Path.cwd().rglob("LICENSE-THIRD-PARTY.txt")), "the licences of the libraries inside it are missing")


def unpacked(archive: Path) -> Path:
    shutil.unpack_archive(archive)
    [folder] = Path.cwd().iterdir()
    require_notices()
    return folder


def example(readme: str, language: str) -> str:
    [source] = re.findall(rf"```{language}\n(.*?)```", (ROOT / readme).read_text(), re.DOTALL)
    return str(source)


def try_command(archive: Path) -> str:
    [program] = unpacked(archive).glob("ludo*")
    ludo = launcher(program)
    require_same("the match", json.loads(run(*ludo, *MATCH)))
    matches = json.loads(run(*ludo, "train", "--json"))["matches"]
    [against_expert] = [played for played in matches if played["opponent"] == "expert"]
    win_rate = against_expert["luck_adjusted"]["win_rate"]
    require(win_rate > TRAINED_WIN_RATE, f"the default run wins only {win_rate:.1%} against Expert")
    return f"the default run wins {win_rate:.1%} of {against_expert['games']} games against Expert"


def try_c_library(archive: Path) -> str:
    folder = unpacked(archive)
    builds: list[list[str | Path]]
    if "windows" in archive.name:
        program = folder / "game.exe"
        builds = [["x86_64-w64-mingw32-gcc", folder / "game.c", folder / "ludo_c.lib"]]
    else:
        program = folder / "game"
        builds = [
            ["cc", folder / "game.c", folder / "libludo_c.a", "-lm", "-lpthread", "-ldl"],
            ["cc", folder / "game.c", f"-L{folder}", "-lludo_c", f"-Wl,-rpath,{folder}"],
        ]
    for build in builds:
        run(*build, "-o", program)
        printed = run(*launcher(program), shutil.copy(EVALUATOR, "."))
        require("wins after" in printed, f"the example printed {printed!r}")
        require_same("the C example", printed)
    return printed.splitlines()[0]


def try_server(file: Path) -> str:
    program = Path(shutil.copy(file, ".")).resolve()
    server = subprocess.Popen([*launcher(program), "--port", "0"], stdout=subprocess.PIPE, text=True)
    try:
        addresses = re.findall(r"Ludo tables are at http://(\S+)/", server.stdout.readline() if server.stdout else "")
        require(addresses, "the server did not start")
        return play_at(addresses[0])
    finally:
        server.kill()
        server.wait()


def play_at(address: str) -> str:
    """Loads the whole board, and then plays a game as a bot."""
    browser = build_opener(ProxyHandler({}))
    board = ROOT / "web/dist"
    files = [file for file in board.rglob("*") if file.is_file()]
    for file in files:
        served = browser.open(f"http://{address}/static/{file.relative_to(board)}").read()
        require(served == file.read_bytes(), f"the server has another {file.name} than the board")
    require(browser.open(f"http://{address}/").read() == (board / "online/lobby.html").read_bytes(), "no first page")

    key = "the key of the release's trial"
    table = json.dumps({"key": key, "seats": ["bot", "net"]}).encode()
    link = json.load(browser.open(f"http://{address}/tables", table))["link"]
    with connect(f"ws://{address}{link}/socket", proxy=None) as connection:
        connection.send(json.dumps({"type": "join", "role": "bot", "name": "Trial", "key": key}))
        connection.send(json.dumps({"type": "start"}))
        while (event := json.loads(connection.recv(timeout=60))).get("type") != "ending":
            require(event.get("type") != "error", str(event))
            if event.get("op") == "choose":
                connection.send(json.dumps({"id": event["id"], "piece": event["movable"][0]}))
    return f"it served {len(files)} files and a whole game"


def installed(wheel: Path) -> list[str | Path]:
    """Installs the wheel with its dependencies, and returns the command of a Python that finds them."""
    for_another_platform = ["--target=packages", "--only-binary=:all:", "--python-version=3.11"]
    install: list[str | Path] = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", wheel]
    if "win_amd64" in wheel.name:
        # NumPy 2 calls functions that Wine 8 lacks. pip takes the host's word on which packages are only for Windows.
        run(sys.executable, *install, *for_another_platform, "--platform=win_amd64", "numpy<2", "colorama")
        return ["env", "PYTHONPATH=packages", "wine", "python"]
    if "aarch64" in wheel.name:
        run(sys.executable, *install, *for_another_platform, "--platform=manylinux2014_aarch64")
        return ["env", "PYTHONPATH=packages", "qemu-aarch64", os.environ["ARM_PYTHON"]]
    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/python", *install)
    require("Usage" in run("venv/bin/ludo", "--help"), "the wheel has no ludo command")
    return ["venv/bin/python"]


def try_wheel(wheel: Path) -> str:
    python = installed(wheel)
    require_notices()
    ludo = "import sys, ludo_rl.commands; sys.exit(ludo_rl.commands.ludo_command())"
    require_same("the match", json.loads(run(*python, "-c", ludo, *MATCH)))
    source = example("python/README.md", "python")
    if "aarch64" in wheel.name:
        # qemu is tens of times slower than a processor.
        source = source.replace("20_000", "300").replace('"expert"', '"easy", 20')
    Path("example.py").write_text(source)
    printed = run(*python, "example.py")
    require("win_rate" in printed, f"the example printed {printed!r}")
    return "the example ran"


def try_npm_package(package: Path) -> str:
    Path("package.json").write_text('{"type": "module"}')
    run("npm", "install", "--no-audit", "--no-fund", package)
    require_notices()
    shutil.copy(EVALUATOR, "ludo.safetensors")
    from_disk = 'import { readFileSync } from "node:fs";\nconst fetch = (path) => new Response(readFileSync(path));\n'
    Path("example.js").write_text(from_disk + example("web/README.md", "js"))
    printed = run("node", "example.js")
    require("accuracy" in printed, f"the example printed {printed!r}")
    return "the example played and reviewed a game"


def try_sdist(sdist: Path) -> str:
    require(any(sdist.parent.glob("*manylinux*x86_64.whl")), "no wheel was built from the sdist")
    return "the wheel for x86-64 Linux was built from it"


TRIALS: dict[str, Callable[[Path], str]] = {
    "ludo-[0-9]*": try_command,
    "ludo-c-*": try_c_library,
    "ludo-server-*": try_server,
    "ludo-rl-*.tgz": try_npm_package,
    "ludo_rl-*.whl": try_wheel,
    "ludo_rl-*.tar.gz": try_sdist,
}


def hide_rust() -> None:
    folders = os.environ["PATH"].split(os.pathsep)
    has_rust = [
        folder for folder in folders if shutil.which("cargo", path=folder) or shutil.which("rustc", path=folder)
    ]
    os.environ["PATH"] = os.pathsep.join(folder for folder in folders if folder not in has_rust)
    os.environ.pop("LUDO_WEB", None)


def main() -> None:
    hide_rust()
    for file in sorted(Path(sys.argv[1]).resolve().glob("ludo*")):
        [trial] = [trial for pattern, trial in TRIALS.items() if file.match(pattern)]
        began = time.monotonic()
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            outcome = trial(file)
        print(f"{file.name}: {outcome} ({time.monotonic() - began:.0f} s)", flush=True)


if __name__ == "__main__":
    main()
