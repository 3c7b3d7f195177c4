"""Self-play training."""

import csv
import json
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ludo_rl import _native
from ludo_rl._arguments import Path, to_json
from ludo_rl._job import Job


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
    with Job(threads, progress) as job:
        return dict(json.loads(_native.train(out, config, to_json(given), resume, job)))


def read_metrics(folder: Path) -> dict[str, NDArray[np.float64]]:
    """The columns of a run's metrics.csv, with NaN where a row has no value."""
    with open(os.path.join(folder, "metrics.csv"), newline="", encoding="utf-8-sig") as file:
        reader = csv.DictReader(file)
        rows = list(reader)
        return {name: np.array([float(row[name] or "nan") for row in rows]) for name in reader.fieldnames or ()}
