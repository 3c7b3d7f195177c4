"""Self-play training."""

import json
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludo_rl import _native
from ludo_rl._arguments import Path, name_of, to_json
from ludo_rl._job import Job

AGENT_KEYS = ("init", "teacher", "opponent", "monitor_opponent")


def train(
    out: Path | None = None,
    *,
    config: Path | None = None,
    resume: bool = False,
    threads: int | None = None,
    progress: bool = True,
    **settings: Any,
) -> dict[str, Any]:
    """Trains an evaluator as `ludo train` does, and returns its `evaluator` file, `folder`, `games` and `seconds`.

    `settings` are the keys of the settings file, on top of `config`; write `lambda_` for `lambda`.
    Ctrl-C saves a checkpoint, from which `resume=True` goes on.
    """
    given = {key.removesuffix("_"): value for key, value in settings.items() if value is not None}
    if twice := [key for key in given if settings.get(key) is not None and settings.get(f"{key}_") is not None]:
        raise ValueError(f"{twice[0]} is given twice, with and without an underscore")
    given |= {key: name_of(given[key]) for key in AGENT_KEYS if isinstance(given.get(key), os.PathLike)}
    with Job(threads, progress) as job:
        return dict(json.loads(_native.train(out, config, to_json(given), resume, job)))


def read_metrics(folder: Path) -> dict[str, NDArray[np.float64]]:
    """The columns of a run's metrics.csv, with NaN where a row has no value."""
    curves = json.loads(_native.read_metrics(folder))
    return {
        name: np.array([row[at] for row in curves["rows"]], np.float64) for at, name in enumerate(curves["columns"])
    }
