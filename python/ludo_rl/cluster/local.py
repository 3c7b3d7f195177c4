"""Joining a Ray cluster, or starting a Ray that keeps to this machine."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from unittest import mock

import ray
from ray._private import node, ray_constants

from ludo_rl._arguments import whole

# Evaluators and logs are small, and Ray would otherwise set aside a third of the memory.
OBJECT_STORE_BYTES = 512 << 20


@contextmanager
def private_start() -> Iterator[None]:
    """Ray nodes started inside bind to 127.0.0.1, report no usage and have no dashboard.

    Ray has no setting for the last part: even with include_dashboard=False it starts the dashboard's server, which asks
    cloud metadata addresses where it runs, usage statistics or not.
    """
    environment = {"RAY_USAGE_STATS_ENABLED": "0", ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0"}
    with (
        mock.patch.dict(os.environ, environment),
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        mock.patch.object(node.Node, "start_api_server", lambda *_, **__: None),
    ):
        yield


@contextmanager
def connected(address: str | None, cpus: int | None, threads: int) -> Iterator[None]:
    """Uses the Ray that this process is already on, or the one at `address`, or else a local one with `cpus`."""
    if address is not None and cpus is not None:
        raise ValueError("cpus sizes a local Ray; a cluster at an address has its own size")
    if ray.is_initialized():
        if address is not None or cpus is not None:
            warnings.warn("address and cpus have no effect: this process is on a Ray already", stacklevel=3)
        _check_room_for(threads)
        yield
        return
    try:
        if address is None:
            with private_start():
                ray.init(
                    address="local",
                    num_cpus=None if cpus is None else whole(cpus, "cpus", 1, 4096),
                    include_dashboard=False,
                    object_store_memory=OBJECT_STORE_BYTES,
                    logging_level=logging.ERROR,
                    _node_ip_address="127.0.0.1",
                )
        else:
            ray.init(address=address, logging_level=logging.ERROR)
        _check_room_for(threads)
        yield
    finally:
        ray.shutdown()


def _check_room_for(threads: int) -> None:
    """Ray would wait for ever with a task that fits on no node."""
    most = max((int(one["Resources"].get("CPU", 0)) for one in ray.nodes() if one["Alive"]), default=0)
    if most == 0:
        warnings.warn("this Ray has no node with cores yet; waiting for one", stacklevel=4)
    elif threads > most:
        raise ValueError(f"a task asks for {threads} threads and this Ray's largest node has {most}; lower threads")


def cpus_in_all() -> int:
    return int(ray.cluster_resources().get("CPU", 0))
