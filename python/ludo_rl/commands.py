"""`ludo`, `ludo-sweep` and `ludo-cluster`. Ray is imported after the arguments are read, so that --help is quick."""

import argparse
import json
import os
import signal
import sys
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, redirect_stdout
from typing import Any

from ludo_rl import _native
from ludo_rl._arguments import parsed
from ludo_rl.agents import Program
from ludo_rl.measuring import USUAL_GAMES


def ludo_command() -> int:
    # The native command has its own handler, and until that is set Ctrl-C should just end it.
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(["ludo", *sys.argv[1:]])


def sweep_command() -> int:
    parser = _parser(
        "ludo-sweep",
        "Train every setting of a sweep on every seed with Ray, and benchmark each on the same dice.",
        "ludo-sweep python/examples/sweep.toml --out runs/sweep",
    )
    parser.add_argument("file", metavar="SWEEP.toml", help="the settings, their grid or ranges, and the seeds")
    parser.add_argument("--out", metavar="DIR", default="runs/sweep", help="where it all goes [default: runs/sweep]")
    return _exit_status(_sweep, parser.parse_args())


def cluster_command() -> int:
    parser = _parser(
        "ludo-cluster",
        "Play a match or a tournament on Ray, with the counts that one machine would give.",
        "ludo-cluster match net expert --games 1000000 --address 10.0.0.1:6379\n"
        "  ludo-cluster tournament runs/sweep/runs/*/seed-1 expert",
    )
    parser.add_argument("job", choices=["match", "tournament"])
    parser.add_argument("agents", nargs="+", metavar="AGENT", help="as for ludo match; files are sent to the workers")
    parser.add_argument("--games", type=int, default=USUAL_GAMES, help="games in each match [default: 2000]")
    parser.add_argument("--players", type=int, help="2 to 6 [default: as for ludo match]")
    parser.add_argument("--rules", metavar="PRESET|FILE", help="a preset or a TOML file of options")
    parser.add_argument("--seed", type=int, default=0, help="feeds the dice and the agents' own randomness")
    parser.add_argument("--luck-adjusted", action="store_true", help="also give the win rates with luck taken out")
    parser.add_argument("--judge", metavar="AGENT", help="the evaluator that measures luck [default: net]")
    parser.add_argument("--threads", type=int, default=1, help="cores for each task [default: 1]")
    parser.add_argument("--part-games", type=int, metavar="G", help="games in each task [default: 200 to 20000]")
    parser.add_argument("--state", metavar="FILE", help="keep the counts here [default: a file here, until the end]")
    parser.add_argument("--program-version", metavar="TEXT", help="resume cmd: agents too; change it with their play")
    return _exit_status(_play, parser.parse_intermixed_args())


def _parser(name: str, description: str, examples: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog=name,
        description=f"{description}\nThe same command run again does only what is missing.",
        epilog=f"Examples:\n  {examples}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--address", metavar="HOST:PORT", help="join this Ray cluster [default: start a local Ray]")
    where.add_argument("--cpus", type=int, metavar="N", help="cores for the local Ray [default: all]")
    parser.add_argument("--json", action="store_true", help="print one JSON object and nothing else")
    return parser


def _exit_status(command: Callable[[argparse.Namespace], int], arguments: argparse.Namespace) -> int:
    warnings.formatwarning = lambda message, *_, **__: f"warning: {message}\n"
    try:
        return command(arguments)
    except KeyboardInterrupt:
        print("error: interrupted; run the same command to go on", file=sys.stderr)
    except (ValueError, OSError, RuntimeError, ModuleNotFoundError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, ValueError) else 1
    return 1


def _show(text: str) -> None:
    """A reader that has gone, as `head` does, changes neither the job nor its exit status."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        # Or Python would try again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _ray_aside() -> AbstractContextManager[object]:
    """Ray prints news of lost nodes to standard output, which is kept for the result."""
    return redirect_stdout(sys.stderr)


def _sweep(arguments: argparse.Namespace) -> int:
    from ludo_rl.cluster import summary, sweep

    with _ray_aside():
        result = sweep(arguments.file, arguments.out, address=arguments.address, cpus=arguments.cpus)
    closing = f"Runs: {result['trained']} trained, {result['reused']} reused. See {arguments.out}/summary.csv and .png"
    _show(
        json.dumps(result) if arguments.json else f"{summary.table(result['rows'], result['benchmark'])}\n\n{closing}"
    )
    for folder, cause in result["failures"].items():
        print(f"error: {folder} failed: {cause}", file=sys.stderr)
    return 1 if result["failures"] else 0


def _play(arguments: argparse.Namespace) -> int:
    from ludo_rl.cluster.matches import play
    from ludo_rl.cluster.tasks import TaskFailure

    options = {key: value for key, value in vars(arguments).items() if key not in ("job", "json", "program_version")}
    if (version := arguments.program_version) is not None:
        programs = {name: name.partition(":")[2] for name in arguments.agents if parsed(name).kind == "program"}
        options["agents"] = [
            Program(programs[name], version) if name in programs else name for name in arguments.agents
        ]
        if not programs:
            warnings.warn("--program-version has no effect: no cmd: agent plays", stacklevel=1)
    try:
        with _ray_aside():
            report = play(is_tournament=arguments.job == "tournament", **options)
    except TaskFailure as failure:
        if failure.report is not None:
            so_far = failure.report | {"failure": str(failure)}
            _show(json.dumps(so_far) if arguments.json else _describe(so_far))
        raise
    _show(json.dumps(report) if arguments.json else _describe(report))
    return 0


def _describe_match(played: dict[str, Any]) -> str:
    def interval(of: dict[str, Any]) -> str:
        return f"95% interval {100 * of['interval'][0]:.2f} to {100 * of['interval'][1]:.2f}"

    count = f"{played['win_rate']:.2%} ({played['wins']} of {played['games']} games)"
    luck = played.get("luck_adjusted")
    adjusted = f"; luck-adjusted {luck['win_rate']:.2%}, {interval(luck)}" if luck else ""
    return f"{played['agent']} v {played['opponent']}: {count}, {interval(played)}{adjusted}"


def _describe(report: dict[str, Any]) -> str:
    lines = [_describe_match(played) for played in report.get("matches", [report]) if played["games"]]
    ratings = [
        f"{one['rating']:+6.0f} Elo ({one['interval'][0]:+.0f} to {one['interval'][1]:+.0f})  {one['agent']}"
        for one in report.get("standings", [])
        if one["rating"] is not None
    ]
    return "\n".join(lines + (["", *ratings] if ratings else []))
