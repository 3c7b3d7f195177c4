"""A sweep's TOML file, checked and expanded into settings."""

import difflib
import itertools
import json
import math
import pathlib
import random
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ludo_rl import _native
from ludo_rl._arguments import MAX_GAMES, MAX_SEED, Path, name_of, parsed, to_json, whole
from ludo_rl.agents import MAX_DEPTH, game_of
from ludo_rl.training import AGENT_KEYS

FORMAT_VERSION = 3
MAX_RUNS = 50_000
KEYS = (
    "format_version",
    "seeds",
    "threads",
    "samples",
    "search_seed",
    "settings",
    "grid",
    "random",
    "benchmark",
    "program_version",
)
# Far from the seeds that people try models on, so that the dice are fresh.
USUAL_BENCHMARK = {"opponent": "expert", "games": 4000, "depth": 1, "seed": 1_000_003}
# What a network to start from brings with it.
DESIGN_KEYS = {"width", "second_width", "widths", "activation", "residual", "inputs", "views"}


@dataclass(frozen=True)
class Setting:
    varied: dict[str, Any]
    resolved: dict[str, Any]
    """Every setting of `ludo train` but the seed."""


@dataclass(frozen=True)
class SweepFile:
    folder: pathlib.Path
    settings: list[Setting]
    seeds: list[int]
    threads: int
    benchmark: dict[str, Any]
    program_version: str | None
    """Vouches for the `cmd:` agents that the file names."""


def read(path: Path) -> SweepFile:
    table = json.loads(_native.read_toml(path))
    try:
        return _expand(table, pathlib.Path(path).parent)
    except ValueError as cause:
        raise ValueError(f"cannot use {path}: {cause}") from None


def _expand(table: dict[str, Any], folder: pathlib.Path) -> SweepFile:
    _refuse_unknown(table, KEYS, "key")
    version = table.get("format_version", FORMAT_VERSION)
    if not isinstance(version, int | float):
        raise ValueError(f"format_version is {version!r}; write a whole number without quotation marks")
    if version not in range(1, FORMAT_VERSION + 1):
        raise ValueError(f"it has format version {version!r} and this release reads up to 3; upgrade ludo-rl")
    fixed, grid, drawn = (_section(table, name) for name in ("settings", "grid", "random"))
    named = [*fixed, *grid, *drawn]
    if "seed" in named:
        raise ValueError("give the seeds at the top of the file, as seeds = [1, 2, 3]")
    if twice := [key for key in named if named.count(key) > 1]:
        raise ValueError(f"{twice[0]} is in more than one of [settings], [grid] and [random]")
    if bool(drawn) != ("samples" in table):
        raise ValueError("a random search needs both a [random] section and, at the top of the file, samples = N")

    seeds = [_count(seed, "a seed", 0, MAX_SEED) for seed in _choices("seeds", table.get("seeds", [0]))]
    axes = [_choices(key, values) for key, values in grid.items()]
    samples = _count(table.get("samples", 1), "samples", 1, MAX_SEED)
    if (runs := math.prod(map(len, axes)) * samples * len(seeds)) > MAX_RUNS:
        raise ValueError(f"it makes {runs:,} runs and the limit is {MAX_RUNS:,}; trim it, or sample it with [random]")

    chance = random.Random(_count(table.get("search_seed", 0), "search_seed", 0, MAX_SEED))
    draws = [{key: _draw(key, spread, chance) for key, spread in drawn.items()} for _ in range(samples)]
    benchmark = _benchmark(_section(table, "benchmark"))
    threads = _count(table.get("threads", 1), "threads", 1, 1024)
    settings: dict[str, Setting] = {}
    for point, draw in itertools.product(itertools.product(*axes), draws):
        varied = dict(zip(grid, point, strict=True)) | draw
        resolved = _resolve({"format_version": version} | fixed | varied, benchmark["opponent"], threads, folder)
        settings.setdefault(to_json(resolved), Setting(varied, resolved))
    program_version = str(table["program_version"]) if "program_version" in table else None
    return SweepFile(folder, list(settings.values()), seeds, threads, benchmark, program_version)


def beside(folder: pathlib.Path, name: str) -> str:
    """A name in a sweep file may be a path from that file's folder, with or without a depth."""
    kind, base, search = parsed(name)
    is_beside = kind == "path" and any(sign in base for sign in "./\\") and (folder / base).exists()
    return f"{name_of(folder / base)}{search}" if is_beside else name


def _resolve(given: dict[str, Any], benchmark_opponent: str, threads: int, folder: pathlib.Path) -> dict[str, Any]:
    if "data" in given:
        raise ValueError("a sweep's workers share no files, so it cannot use data; name a teacher instead")
    if isinstance(given.get("rules"), str):
        given = given | {"rules": beside(folder, given["rules"])}
    if files := _files_named(given, benchmark_opponent, folder):
        rules, players = game_of(files, given.get("rules"), given.get("players"))
        given = given | {"rules": json.loads(rules), "players": players}
    resolved = json.loads(_native.resolve_settings(to_json(given), threads))
    inherited = DESIGN_KEYS - given.keys() if "init" in given else set()
    if "init" in given:
        # These change one of the inherited widths, and must not turn into a whole list of the default ones.
        resolved |= {key: given[key] for key in ("width", "second_width") if key in given}
    return {key: value for key, value in resolved.items() if value is not None and key not in {"seed", *inherited}}


def _files_named(given: dict[str, Any], benchmark_opponent: str, folder: pathlib.Path) -> tuple[str, ...]:
    """The evaluators from outside the run, which have a say in its game."""
    values = [given.get(key) for key in AGENT_KEYS]
    names = [
        name for value in values for name in (value if isinstance(value, list) else [value]) if isinstance(name, str)
    ]
    from_outside = (name for name in (*names, benchmark_opponent) if parsed(name).base.lower() != "kept")
    return tuple(beside(folder, name) for name in from_outside if parsed(name).kind == "path")


def _benchmark(given: dict[str, Any]) -> dict[str, Any]:
    _refuse_unknown(given, USUAL_BENCHMARK, "benchmark key")
    merged = USUAL_BENCHMARK | given
    return {
        "opponent": str(merged["opponent"]),
        "games": _count(merged["games"], "the benchmark's games", 1, MAX_GAMES),
        "depth": _count(merged["depth"], "the benchmark's depth", 1, MAX_DEPTH),
        "seed": _count(merged["seed"], "the benchmark's seed", 0, MAX_SEED),
    }


def _draw(key: str, spread: Any, chance: random.Random) -> Any:
    # Only `random()` is promised to give the same numbers in every Python.
    fraction = chance.random()
    if not isinstance(spread, dict):
        choices = _choices(key, spread)
        return choices[int(fraction * len(choices))]
    _refuse_unknown(spread, ("low", "high", "log"), f"key of {key}")
    low, high, log = spread.get("low"), spread.get("high"), spread.get("log", False)
    if not (isinstance(low, int | float) and isinstance(high, int | float) and low <= high and (low > 0 or not log)):
        raise ValueError(f"{key} needs numbers low <= high, above 0 if log = true, or else a list of values")
    value = low * (high / low) ** fraction if log else low + (high - low) * fraction
    is_whole = isinstance(low, int) and isinstance(high, int) and not _is_fraction(key)
    return round(value) if is_whole else min(max(float(f"{value:.3g}"), low), high)


def _is_fraction(key: str) -> bool:
    return isinstance(json.loads(_native.resolve_settings("{}")).get(key), float)


def _choices(key: str, values: Any) -> list[Any]:
    choices = values if isinstance(values, list) else [values]
    if not choices or len(set(map(to_json, choices))) < len(choices):
        raise ValueError(f"{key} needs a list of one or more different values")
    return choices


def _count(value: object, name: str, lowest: int, highest: int) -> int:
    """People write a million as 1e6."""
    return whole(int(value) if isinstance(value, float) and value.is_integer() else value, name, lowest, highest)


def _section(table: dict[str, Any], name: str) -> dict[str, Any]:
    section = table.get(name, {})
    if not isinstance(section, dict):
        raise ValueError(f"{name} is a section, [{name}], not a value")
    return section


def _refuse_unknown(table: dict[str, Any], known: Iterable[str], what: str) -> None:
    for key in sorted(table.keys() - set(known)):
        hint = "".join(f' did you mean "{near}"?' for near in difflib.get_close_matches(key, known, n=1))
        raise ValueError(f"unknown {what} {key!r};{hint} the choices are {', '.join(known)}")
