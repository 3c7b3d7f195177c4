"""Training every setting on every seed, and doing only what the folder lacks."""

import hashlib
import pathlib
import re
import warnings
from contextlib import closing
from typing import Any

from ludo_rl import _native
from ludo_rl._arguments import Path, kind_of_game, parsed, to_json
from ludo_rl._job import Job
from ludo_rl.agents import Agent, Evaluator, pinned
from ludo_rl.cluster import local, summary, sweep_file, tasks
from ludo_rl.cluster.runs import Run, agent_names, train_and_measure
from ludo_rl.measuring import native_agents, plan_of

LONGEST_LABEL = 80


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
    with closing(_native.FolderLock(out)), Job(progress=progress) as job:
        _native.write_summary(out, None)
        reports = {run.folder: _reusable_match(run) for run, _ in runs}
        missing = [(run, arguments) for run, arguments in runs if reports[run.folder] is None]
        if missing:
            with local.connected(address, cpus, wanted.threads):
                job.begin("sweep", len(missing), "runs")
                for done, (run, result) in enumerate(tasks.results(train_and_measure, missing, wanted.threads), 1):
                    if isinstance(result, tasks.TaskFailure):
                        failures[str(run.folder)] = str(result)
                        job.note(f"{len(failures)} failed")
                    else:
                        run.store(*result)
                        reports[run.folder] = result[1]["match"]
                    job.advance(done)
        rows = [
            summary.row(
                setting.varied, of_setting[0][0].folder.parent.name, [reports[run.folder] for run, _ in of_setting]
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
    names = agent_names(resolved) | {"benchmark": wanted.benchmark["opponent"]}
    shipped = [key for key, name in names.items() if key != "benchmark" and _is_plain_shipped(name)]
    named = {
        key: _agent(sweep_file.beside(wanted.folder, name), kind, known)
        for key, name in names.items()
        if key not in shipped
    }
    versions = {key: agent.version for key, agent in named.items() if isinstance(agent, Evaluator)}
    versions |= {key: _native.nearest_version(names[key], kind) for key in shipped}
    if wanted.program_version is not None and _programs(resolved, wanted.benchmark):
        versions["programs"] = wanted.program_version
    opponent = named.pop("benchmark")
    sent = {key: agent for key, agent in named.items() if isinstance(agent, Evaluator) and agent._is_network}
    identity = {"settings": resolved, "benchmark": wanted.benchmark, "versions": versions}
    label = ",".join(f"{key}={summary.shown(value)}" for key, value in setting.varied.items()) or "defaults"
    digest = hashlib.sha256(to_json(identity).encode()).hexdigest()[:8]
    stem = re.sub(r"[^A-Za-z0-9_.,=-]", "_", label)[:LONGEST_LABEL]
    runs = [Run.find(out / "runs", stem, digest, identity | {"seed": seed}) for seed in wanted.seeds]
    return [(run, (resolved | {"seed": run.identity["seed"]}, wanted.benchmark, opponent, sent)) for run in runs]


def _is_plain_shipped(name: str) -> bool:
    """Workers have these. As `init` it means the nearest, which need not be one that plays this very game."""
    kind, _, search = parsed(name)
    return kind == "shipped" and not search


def _programs(settings: dict[str, Any], benchmark: dict[str, Any]) -> list[str]:
    """The outside programs that a run's result depends on."""
    names = (settings.get("opponent"), *settings.get("opponents", ()), benchmark["opponent"])
    return [name for name in names if name is not None and parsed(name).kind == "program"]


def _reusable_match(run: Run) -> dict[str, Any] | None:
    report = run.stored_match()
    programs = _programs(run.identity["settings"], run.identity["benchmark"])
    if report is None or not programs or "programs" in run.identity["versions"]:
        return report
    fix = "set program_version in the sweep's file to keep them"
    warnings.warn(f"{programs[0]} may have changed, so its runs are done again; {fix}", stacklevel=3)
    return None


def _agent(name: str, kind: tuple[str, int], known: dict[Any, Agent]) -> Agent:
    """Checked here, so that a wrong name is refused before anything starts, and read only once."""
    if (name, kind) not in known:
        known[name, kind] = pinned(name, kind)
        plan = to_json(plan_of(1, kind, 0))
        _native.Counts(native_agents([known[name, kind], "random"]), plan, None, False, None, Job(1))
    return known[name, kind]
