"""Self-play training."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludo_rl import _native
from ludo_rl._arguments import MAX_GAMES, Path, to_json, whole
from ludo_rl._job import Job
from ludo_rl.agents import native_agent
from ludo_rl.samples import Samples

AGENT_KEYS = ("init", "teacher", "opponent", "opponents", "monitor_opponent")


def train(
    out: Path | None = None,
    *,
    config: Path | None = None,
    resume: bool = False,
    extend: int | None = None,
    threads: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> dict[str, Any]:
    """Trains an evaluator as `ludo train` does, and returns its `evaluator` file, `folder`, `games` and `seconds`.

    `settings` are the keys of the settings file, on top of `config`; write `lambda_` for `lambda`.
    Those that name an agent take any `Agent`, and `opponent` a list of them too.
    Ctrl-C saves a checkpoint, from which `resume=True` goes on. With that, `extend` adds games to a finished run.
    """
    given = {key.removesuffix("_"): value for key, value in settings.items() if value is not None}
    if twice := [key for key in given if settings.get(key) is not None and settings.get(f"{key}_") is not None]:
        raise ValueError(f"{twice[0]} is given twice, with and without an underscore")
    if isinstance(given.get("data"), Samples):
        raise TypeError("data is a file, so that the run can resume; call samples.save(path), and pass the path")
    if "opponent" in given and "opponents" in given:
        raise ValueError("give opponent or opponents, not both")
    agents = {key: _native_agents(given.pop(key)) for key in AGENT_KEYS if key in given}
    more = None if extend is None else whole(extend, "extend", 1, MAX_GAMES)
    with Job(threads, progress) as job:
        return dict(json.loads(_native.train(out, config, to_json(given), agents, resume, more, job)))


def _native_agents(one_or_more: Any) -> list[_native.Agent]:
    agents = one_or_more if isinstance(one_or_more, list | tuple) else [one_or_more]
    return [native_agent(agent) for agent in agents]


def read_metrics(folder: Path) -> dict[str, NDArray[Any]]:
    """The columns of a run's metrics.csv, with NaN for a missing number. `win_rate_opponent` and `run_id` are text."""
    curves = json.loads(_native.read_metrics(folder))
    numbers = {
        name: np.array([row[at] for row in curves["rows"]], np.float64) for at, name in enumerate(curves["columns"])
    }
    return numbers | {name: np.array(cells, np.str_) for name, cells in curves["labels"].items()}
