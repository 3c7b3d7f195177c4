"""Sweeps, matches and tournaments on Ray. Needs the extra: pip install "ludo-rl[cluster]"."""

from importlib.util import find_spec

if missing := [name for name in ("ray", "matplotlib", "scipy") if find_spec(name) is None]:
    raise ModuleNotFoundError(f'ludo_rl.cluster needs {", ".join(missing)}: pip install "ludo-rl[cluster]"')

from ludo_rl.cluster.matches import match, tournament
from ludo_rl.cluster.sweeps import sweep

__all__ = ["match", "sweep", "tournament"]
