"""One run of a sweep: what a worker does, and how it is kept in the sweep's folder."""

import copy
import hashlib
import json
import os
import pathlib
import tempfile
from dataclasses import dataclass
from typing import Any

from ludo_rl import _native
from ludo_rl._arguments import parsed
from ludo_rl.agents import Agent, Evaluator, load
from ludo_rl.measuring import match
from ludo_rl.training import AGENT_KEYS, train

FORMAT = "ludo-rl sweep run"
FORMAT_VERSION = 2
RESULT = "result.json"


@dataclass(frozen=True)
class Run:
    folder: pathlib.Path
    identity: dict[str, Any]
    """Its settings, its benchmark, and the checksums of the evaluators that they name."""

    @staticmethod
    def find(runs: pathlib.Path, stem: str, digest: str, identity: dict[str, Any]) -> "Run":
        """The run in its own folder, unless one from earlier settings, which have another digest, is the same run."""
        seed = f"seed-{identity['seed']}"
        own = Run(runs / f"{stem}-{digest}" / seed, identity)
        others = () if own.folder.exists() else sorted(runs.glob(f"{stem}-{'?' * len(digest)}/{seed}"))
        return next((run for folder in others if (run := Run(folder, identity)).stored_match()), own)

    def stored_match(self) -> dict[str, Any] | None:
        """Its benchmark's report, if that is whole, and is of this run and of the evaluator beside it."""
        try:
            result = dict(json.loads(_native.read_text(self.folder / RESULT)))
        except (OSError, ValueError, TypeError, RecursionError):
            return None
        version = result.get("format_version")
        if result.get("format") == FORMAT and isinstance(version, int) and version > FORMAT_VERSION:
            raise ValueError(f"{self.folder} was written by a newer release; upgrade ludo-rl")
        # Version 1 has no checksum.
        if not self._is(result.get("of")) or (version != 1 and result.get("checksum") != _checksum(result)):
            return None
        try:
            is_its_own = result["match"]["agent_version"] == load(self.folder / _native.EVALUATOR_FILE).version
        except (OSError, ValueError, KeyError, TypeError):
            return None
        return dict(result["match"]) if is_its_own else None

    def _is(self, stored: Any) -> bool:
        """Whether `stored` is its identity, also as settings of an earlier version wrote that."""
        try:
            if stored["settings"]["format_version"] == self.identity["settings"]["format_version"]:
                return bool(stored == self.identity)
            migrated = json.loads(_native.resolve_settings(json.dumps(stored["settings"])))
            # Version 1 has no version for a shipped network, which was one of `net-v1` and never changes.
            versions = self.identity["versions"] | stored["versions"]
        except (KeyError, TypeError, ValueError):
            return False
        settings = {key: value for key, value in migrated.items() if value is not None and key != "seed"}
        if "init" in settings:
            settings = {key: value for key, value in settings.items() if key in self.identity["settings"]}
        return bool(stored | {"settings": settings, "versions": versions} == self.identity)

    def store(self, files: dict[str, bytes], result: dict[str, Any]) -> None:
        for stale in self.folder.glob(f"{_native.EVENTS_PREFIX}*"):
            stale.unlink()
        contents = {"format": FORMAT, "format_version": FORMAT_VERSION, "of": self.identity} | result
        contents["checksum"] = _checksum(contents)
        # The result comes last, so that a run with one is whole.
        for name, data in [*files.items(), (RESULT, json.dumps(contents, indent=1).encode())]:
            _native.write_atomically(self.folder / name, data)


def agent_names(settings: dict[str, Any]) -> dict[str, str]:
    """The agents from outside the run that its settings name, by key. A pool's are `opponents-0`, `opponents-1`..."""
    names = {key: settings[key] for key in AGENT_KEYS if isinstance(settings.get(key), str)}
    names |= {f"opponents-{index}": name for index, name in enumerate(settings.get("opponents", ()))}
    return {
        key: name
        for key, name in names.items()
        if not (key.startswith("opponent") and parsed(name).base.lower() == "kept")
    }


def _checksum(result: dict[str, Any]) -> str:
    contents = {key: value for key, value in result.items() if key != "checksum"}
    return hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()


def _with_files(settings: dict[str, Any], sent: dict[str, Evaluator]) -> dict[str, Any]:
    """Writes the evaluators that were sent, and gives the settings that name those files."""
    settings = copy.deepcopy(settings)
    for key, evaluator in sent.items():
        pathlib.Path(f"{key}.safetensors").write_bytes(evaluator._native.file_bytes())
        name = f"{key}.safetensors{parsed(evaluator.name).search}"
        if key.startswith("opponents-"):
            settings["opponents"][int(key.removeprefix("opponents-"))] = name
        else:
            settings[key] = name
    return settings


def train_and_measure(
    settings: dict[str, Any], benchmark: dict[str, Any], opponent: Agent, sent: dict[str, Evaluator], threads: int
) -> tuple[dict[str, bytes], dict[str, Any]]:
    """Runs on a worker, in a scratch folder, and returns the run's files and its result."""
    started_in = os.getcwd()
    with tempfile.TemporaryDirectory(prefix="ludo-sweep-") as scratch:
        os.chdir(scratch)
        try:
            settings = _with_files(settings, sent)
            outcome = train("run", threads=threads, progress=False, **settings)
            learnt = load("run").at(benchmark["depth"])
            paths = [path for path in pathlib.Path("run").rglob("*") if path.name != _native.CHECKPOINT_FILE]
            files = {path.relative_to("run").as_posix(): path.read_bytes() for path in paths if path.is_file()}
        finally:
            os.chdir(started_in)
    game = {"players": learnt.players, "rules": learnt.rules, "seed": benchmark["seed"]}
    report = match(learnt, opponent, benchmark["games"], luck_adjusted=True, threads=threads, progress=False, **game)
    return files, {"games": outcome["games"], "seconds": outcome["seconds"], "threads": threads, "match": report}
