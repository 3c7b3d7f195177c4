"""Self-play training, and distilling."""

import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludo_rl import _native
from ludo_rl._arguments import MAX_GAMES, MAX_SEED, Path, Rules, kind_of_game, to_json, whole
from ludo_rl._job import Job
from ludo_rl.agents import Agent, native_agent
from ludo_rl.samples import Samples

AGENT_KEYS = ("init", "teacher", "opponent", "opponents", "monitor_opponent")


def train(
    out: Path | None = None,
    *,
    config: Path | None = None,
    resume: bool = False,
    extend: int | str | None = None,
    threads: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> dict[str, Any]:
    """Trains an evaluator as `ludo train` does, and returns its `evaluator` file, `folder`, `games` and `seconds`.

    `settings` are the keys of the settings file, on top of `config`; write `lambda_` for `lambda`.
    Those that name an agent take any `Agent`, and `opponent` a list of them too.
    Ctrl-C saves a checkpoint, from which `resume=True` goes on. With that, `extend` adds to a finished run:
    a number of games, or a time such as "2h".
    """
    given = {key.removesuffix("_"): value for key, value in settings.items() if value is not None}
    if twice := [key for key in given if settings.get(key) is not None and settings.get(f"{key}_") is not None]:
        raise ValueError(f"{twice[0]} is given twice, with and without an underscore")
    if isinstance(given.get("data"), Samples):
        raise TypeError("data is a file, so that the run can resume; call samples.save(path), and pass the path")
    if "opponent" in given and "opponents" in given:
        raise ValueError("give opponent or opponents, not both")
    agents = {key: _native_agents(given.pop(key)) for key in AGENT_KEYS if key in given}
    more = extend if extend is None or isinstance(extend, str) else str(whole(extend, "extend", 1, MAX_GAMES))
    with Job(threads, progress) as job:
        return dict(json.loads(_native.train(out, config, to_json(given), agents, resume, more, job)))


def distil(
    agent: Agent,
    out: Path,
    max_kb: int,
    *,
    players: int | None = None,
    rules: Rules | None = None,
    time: float | str | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Writes the best evaluator whose gzipped file fits in `max_kb`, as `ludo distil` does, and returns its JSON keys.

    `time` is in seconds, or a text such as "10m". It is two minutes unless you say otherwise.
    """
    teacher = native_agent(agent)
    kind = kind_of_game(rules, players, [teacher])
    size = whole(max_kb, "max_kb", 1, 2**32 - 1)
    seed = whole(seed, "a seed", 0, MAX_SEED)
    with Job(threads, progress) as job:
        return dict(
            json.loads(_native.distil(teacher, out, size, kind, None if time is None else str(time), seed, job))
        )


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
