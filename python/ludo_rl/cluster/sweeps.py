"""Training every setting on every seed, and doing only what the folder lacks."""

import hashlib
import os
import pathlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import filelock

from ludo_rl._arguments import Path, kind_of_game, to_json
from ludo_rl._job import Job
from ludo_rl.agents import Agent, Evaluator, pinned
from ludo_rl.cluster import local, summary, sweep_file, tasks
from ludo_rl.cluster.runs import Run, train_and_measure
from ludo_rl.measuring import plan

LONGEST_LABEL = 80
SHIPPED = ("net", "net-v1")


def sweep(
    file: Path, out: Path, *, address: str | None = None, cpus: int | None = None, progress: bool = True
) -> dict[str, Any]:
    """Runs a sweep file into the folder `out`, on the Ray at `address` or a local one with `cpus`.

    Returns the summary's `rows`, the `failures` by run folder, and how many runs were `trained` and `reused`.
    """
    wanted, out = sweep_file.read(file), pathlib.Path(out)
    known: dict[Any, Agent] = {}
    prepared = [_prepare(setting, wanted, out, known) for setting in wanted.settings]
    runs = [(run, arguments) for of_setting in prepared for run, arguments in of_setting]
    failures: dict[str, str] = {}
    with _held(out), Job(progress=progress) as job:
        missing = [(run, arguments) for run, arguments in runs if run.stored_match() is None]
        if missing:
            with local.connected(address, cpus, wanted.threads):
                job.begin("sweep", len(missing), "runs")
                for done, (run, result) in enumerate(tasks.results(train_and_measure, missing, wanted.threads), 1):
                    if isinstance(result, tasks.TaskFailure):
                        failures[str(run.folder)] = str(result)
                        job.note(f"{len(failures)} failed")
                    else:
                        run.store(*result)
                    job.advance(done)
        rows = [
            summary.row(
                setting.varied, of_setting[0][0].folder.parent.name, [run.stored_match() for run, _ in of_setting]
            )
            for setting, of_setting in zip(wanted.settings, prepared, strict=True)
        ]
        summary.write(out, rows, wanted.benchmark)
    counts = {"trained": len(missing) - len(failures), "reused": len(runs) - len(missing)}
    return {"rows": rows, "benchmark": wanted.benchmark, "failures": failures} | counts


def _prepare(
    setting: sweep_file.Setting, wanted: sweep_file.SweepFile, out: pathlib.Path, known: dict[Any, Agent]
) -> list[tuple[Run, Any]]:
    """A setting's runs, each with its task's arguments. Workers share no files with us, so evaluators are sent."""
    resolved = setting.resolved
    kind = kind_of_game(resolved["rules"], resolved["players"])
    opponent = _agent(sweep_file.beside(wanted.folder, _meant_by(wanted.benchmark["opponent"], resolved)), kind, known)
    # `init = "net"` means the nearest shipped network, which need not be one that plays this very game.
    names = {key: resolved[key] for key in sweep_file.AGENT_KEYS if resolved.get(key, "net").lower() not in SHIPPED}
    names = {key: _meant_by(name, resolved) for key, name in names.items()}
    named = {key: _agent(sweep_file.beside(wanted.folder, name), kind, known) for key, name in names.items()}
    sent = {key: agent for key, agent in named.items() if isinstance(agent, Evaluator) and agent._is_network}
    versions = {
        key: agent.version for key, agent in (named | {"benchmark": opponent}).items() if isinstance(agent, Evaluator)
    }
    identity = {"settings": resolved, "benchmark": wanted.benchmark, "versions": versions}
    label = ",".join(f"{key}={summary.shown(value)}" for key, value in setting.varied.items()) or "defaults"
    digest = hashlib.sha256(to_json(identity).encode()).hexdigest()[:8]
    folder = out / "runs" / f"{re.sub(r'[^A-Za-z0-9_.,=-]', '_', label)[:LONGEST_LABEL]}-{digest}"
    return [
        (
            Run(folder / f"seed-{seed}", identity | {"seed": seed}),
            (resolved | {"seed": seed}, wanted.benchmark, opponent, sent),
        )
        for seed in wanted.seeds
    ]


def _meant_by(name: str, settings: dict[str, Any]) -> str:
    """To version 1, `net` is what it was then, so that a stored sweep's runs are still its own."""
    return re.sub(r"(?i)^\s*net(?=@|\s*$)", "net-v1", name) if settings["format_version"] == 1 else name


def _agent(name: str, kind: tuple[str, int], known: dict[Any, Agent]) -> Agent:
    """Checked here, so that a wrong name is refused before anything starts, and read only once."""
    if (name, kind) not in known:
        known[name, kind] = pinned(name, kind)
        plan([known[name, kind], "random"], kind, 1, 0, is_tournament=False).matches(Job(1))
    return known[name, kind]


@contextmanager
def _held(out: pathlib.Path) -> Iterator[None]:
    os.makedirs(out, exist_ok=True)
    try:
        lock = filelock.FileLock(out / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise RuntimeError(f"another sweep is running in {out}; wait for it, or choose another folder") from None
    with lock:
        yield
