"""Each setting's mean win rate across seeds, as a table, CSV and a plot.

SciPy and Matplotlib are imported where they are used, so that workers start without them.
"""

import csv
import io
import pathlib
import statistics
from collections.abc import Sequence
from typing import Any

from ludo_rl import _native
from ludo_rl._arguments import to_json

# A plot of more settings than this cannot be read; the CSV has them all.
MOST_PLOTTED = 60


def shown(value: object) -> str:
    return value if isinstance(value, str) else to_json(value)


def row(varied: dict[str, Any], folder: str, reports: Sequence[dict[str, Any] | None]) -> dict[str, Any]:
    """`low` and `high` are Student's 95% interval across seeds, or with one seed that match's own."""
    played = [report for report in reports if report is not None]
    rates = [report["win_rate"] for report in played]
    mean = statistics.fmean(rates) if rates else None
    low, high = played[0]["interval"] if played else (None, None)
    if mean is not None and len(set(rates)) > 1:
        from scipy.special import stdtrit

        margin = float(stdtrit(len(rates) - 1, 0.975)) * statistics.stdev(rates) / len(rates) ** 0.5
        low, high = max(mean - margin, 0.0), min(mean + margin, 1.0)
    return {
        "setting": varied,
        "seeds": len(played),
        "failed": len(reports) - len(played),
        "games_a_seed": played[0]["games"] if played else 0,
        "win_rate": mean,
        "low": low,
        "high": high,
        "by_seed": rates,
        "folder": f"runs/{folder}",
    }


def label(of: dict[str, Any]) -> str:
    return ", ".join(f"{key} {shown(value)}" for key, value in of["setting"].items()) or "defaults"


def heading(benchmark: dict[str, Any]) -> str:
    return f"Win rate at @{benchmark['depth']} against {benchmark['opponent']}, {benchmark['games']} games a seed"


def best_first(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(rows, key=lambda one: 1 if one["win_rate"] is None else -one["win_rate"])


def table(rows: Sequence[dict[str, Any]], benchmark: dict[str, Any]) -> str:
    width = max(len(text) for text in ["setting", *map(label, rows)])
    lines = [heading(benchmark), "", f"{'setting':<{width}}  seeds    mean  95% interval"]
    for one in best_first(rows):
        figures = f"{one['win_rate']:6.1%}  {100 * one['low']:.1f} to {100 * one['high']:.1f}" if one["seeds"] else ""
        failed = f"  ({one['failed']} failed)" if one["failed"] else ""
        lines.append(f"{label(one):<{width}}  {one['seeds']:5}  {figures}{failed}")
    return "\n".join(lines)


def write(out: pathlib.Path, rows: Sequence[dict[str, Any]], benchmark: dict[str, Any]) -> None:
    _native.write_summary(out, (_csv(rows).encode(), _plot(rows, benchmark)))


def _csv(rows: Sequence[dict[str, Any]]) -> str:
    def cell(value: object) -> str:
        # A spreadsheet would run a text that starts like a formula.
        return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else shown(value)

    columns = ["seeds", "failed", "games_a_seed", "win_rate", "low", "high", "folder"]
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*rows[0]["setting"], *columns])
    writer.writerows([*map(cell, one["setting"].values()), *(one[column] for column in columns)] for one in rows)
    return text.getvalue()


def _plot(rows: Sequence[dict[str, Any]], benchmark: dict[str, Any]) -> bytes:
    from matplotlib.figure import Figure

    plotted = [one for one in best_first(rows) if one["seeds"]][:MOST_PLOTTED][::-1]
    figure = Figure(figsize=(8, 1.6 + 0.3 * len(plotted)), layout="constrained")
    axes = figure.subplots()
    for height, one in enumerate(plotted):
        axes.plot([100 * one["low"], 100 * one["high"]], [height] * 2, color="C0")
        axes.plot([100 * rate for rate in one["by_seed"]], [height] * one["seeds"], "|", color="0.4")
        axes.plot(100 * one["win_rate"], height, "o", color="C0")
    axes.set_yticks(range(len(plotted)), [label(one)[:60] for one in plotted], parse_math=False)
    axes.set_title(heading(benchmark), parse_math=False, fontsize="medium")
    axes.set_xlabel("%: mean, 95% interval, and a tick for each seed")
    axes.grid(axis="x", alpha=0.3)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return image.getvalue()
