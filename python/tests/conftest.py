import ctypes
import os
import secrets
import signal
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest

import ludo_rl

ROOT = Path(__file__).parents[2]
BUILT = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release"


def pytest_collection_modifyitems(items):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        for item in items:
            if item.get_closest_marker("ray"):
                item.add_marker(pytest.mark.skip(reason="Ray is started only under scripts/loopback-only"))


@pytest.fixture(scope="session", autouse=True)
def own_cache_and_token(tmp_path_factory):
    os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=secrets.token_hex())
    # Ray's workers would otherwise give way to everything else on the machine, such as the browsers of the other tests.
    os.environ["RAY_worker_niceness"] = "0"  # noqa: SIM112
    os.environ["LUDO_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def ctrl_c_is_heard():
    # A shell starts a background job with Ctrl-C ignored, and the tests that press it would then never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def ludo():
    """Runs the command that `cargo build --release` made."""

    def run(*arguments, input=None):
        words = [BUILT / "ludo", *map(str, arguments)]
        return subprocess.run(words, input=input, capture_output=True, text=True, check=True).stdout

    return run


@pytest.fixture(scope="session")
def c_library():
    return ctypes.CDLL(str(next(path for path in BUILT.glob("libludo_c.*") if path.suffix in (".so", ".dylib"))))


@pytest.fixture(scope="session")
def played_positions():
    """Positions from random play, finished games included: an array for each key of such a position."""

    def play(players, rules="classic", games=24, steps=1500):
        envs = ludo_rl.VectorEnv(games, players, rules, opponent=None, skip_forced=False)
        envs.reset(seed=1)
        envs.action_space.seed(1)
        kept = []
        for step in range(steps):
            ended = envs.step(envs.action_space.sample())[2]
            kept.append(envs.positions().take(ended | (step % 10 == 0)))
        return {key: np.concatenate([getattr(some, key) for some in kept]) for key in envs.position(0)._written}

    return play
