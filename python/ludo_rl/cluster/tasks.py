"""Handing tasks to Ray, which schedules them and retries those whose worker or node is lost."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, TypeVar

import ray
from ray.exceptions import RayError, RayTaskError

from ludo_rl._native import VERSION

Key = TypeVar("Key")

# How often one task may lose its worker. A task that raises is not tried again.
RETRIES = 10
# Tasks handed over at a time, so that a huge job does not fill the driver's memory.
WINDOW = 20_000


class TaskFailure(RuntimeError):
    """A task raised, or lost its worker too often."""

    report: dict[str, Any] | None = None
    """The result of the games that were played before that, if any were."""


def _call(version: str, function: Callable[..., Any], *arguments: Any) -> Any:
    if version != VERSION:
        raise RuntimeError(f"this node has ludo-rl {VERSION} and the driver {version}; install the same on all")
    return function(*arguments)


def results(
    function: Callable[..., Any], tasks: Iterable[tuple[Key, tuple[Any, ...]]], threads: int
) -> Iterator[tuple[Key, Any]]:
    """Each task's key once, as it ends, with `function(*arguments, threads)` or a `TaskFailure`."""
    remote = ray.remote(_call).options(num_cpus=threads, max_retries=RETRIES)
    waiting = iter(tasks)
    running: dict[ray.ObjectRef[Any], Key] = {}
    try:
        while True:
            for key, arguments in islice(waiting, WINDOW - len(running)):
                running[remote.remote(VERSION, function, *arguments, threads)] = key
            if not running:
                return
            ended, _ = ray.wait(list(running), num_returns=min(len(running), 100), timeout=0.1)
            for reference in ended:
                yield running.pop(reference), _outcome(reference)
    finally:
        for reference in running:
            ray.cancel(reference)


def _outcome(reference: "ray.ObjectRef[Any]") -> Any:
    try:
        return ray.get(reference)
    except RayTaskError as error:
        return TaskFailure(str(error.cause))
    except RayError as error:
        return TaskFailure(str(error))
