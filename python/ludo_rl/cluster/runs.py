"""One run of a sweep: what a worker does, and how it is kept in the sweep's folder."""

import json
import os
import pathlib
import tempfile
from dataclasses import dataclass
from typing import Any

from ludo_rl import _native
from ludo_rl.agents import Agent, Evaluator, load
from ludo_rl.measuring import match
from ludo_rl.training import train

FORMAT = "ludo-rl sweep run"
FORMAT_VERSION = 1
RESULT = "result.json"
LEFT_BEHIND = ("checkpoint.safetensors", ".lock")


@dataclass(frozen=True)
class Run:
    folder: pathlib.Path
    identity: dict[str, Any]
    """Its settings, its benchmark, and the checksums of the evaluators that they name."""

    def stored_match(self) -> dict[str, Any] | None:
        """Its benchmark's report, if it is all there."""
        try:
            result = dict(json.loads((self.folder / RESULT).read_bytes()))
        except (OSError, ValueError, TypeError):
            return None
        if result.get("format") == FORMAT and result.get("format_version") != FORMAT_VERSION:
            raise ValueError(f"{self.folder} was written by a newer release; upgrade ludo-rl")
        is_whole = result.get("of") == self.identity and (self.folder / "evaluator.safetensors").exists()
        return result.get("match") if is_whole else None

    def store(self, files: dict[str, bytes], result: dict[str, Any]) -> None:
        for stale in self.folder.glob("events.out.*"):
            stale.unlink()
        contents = {"format": FORMAT, "format_version": FORMAT_VERSION, "of": self.identity} | result
        # The result comes last, so that a run with one is whole.
        for name, data in [*files.items(), (RESULT, json.dumps(contents, indent=1).encode())]:
            _native.write_atomically(self.folder / name, data)


def train_and_measure(
    settings: dict[str, Any], benchmark: dict[str, Any], opponent: Agent, sent: dict[str, Evaluator], threads: int
) -> tuple[dict[str, bytes], dict[str, Any]]:
    """Runs on a worker, in a scratch folder, and returns the run's files and its result."""
    started_in = os.getcwd()
    with tempfile.TemporaryDirectory(prefix="ludo-sweep-") as scratch:
        os.chdir(scratch)
        try:
            for key, evaluator in sent.items():
                evaluator.export(f"{key}.safetensors")
                depth = "".join(evaluator.name.rpartition("@")[1:]) if "@" in os.path.basename(evaluator.name) else ""
                settings = settings | {key: f"{key}.safetensors{depth}"}
            outcome = train("run", threads=threads, progress=False, **settings)
            learnt = load("run").at(benchmark["depth"])
            files = {
                path.name: path.read_bytes() for path in pathlib.Path("run").iterdir() if path.name not in LEFT_BEHIND
            }
        finally:
            os.chdir(started_in)
    game = {"players": learnt.players, "rules": learnt.rules, "seed": benchmark["seed"]}
    report = match(learnt, opponent, benchmark["games"], threads=threads, progress=False, **game)
    return files, {"games": outcome["games"], "seconds": outcome["seconds"], "threads": threads, "match": report}
