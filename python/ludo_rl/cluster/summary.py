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
# The keys of a mean, its interval, and each seed's rate.
PLAIN = ("win_rate", "low", "high", "by_seed")
ADJUSTED = ("adjusted", "adjusted_low", "adjusted_high", "adjusted_by_seed")


def shown(value: object) -> str:
    return value if isinstance(value, str) else to_json(value)


def row(varied: dict[str, Any], folder: str, reports: Sequence[dict[str, Any] | None]) -> dict[str, Any]:
    """A setting's plain and luck-adjusted win rate. The second is None if a stored match has no such rate."""
    played = [report for report in reports if report is not None]
    adjusted = [report["luck_adjusted"] for report in played if "luck_adjusted" in report]
    return {
        "setting": varied,
        "seeds": len(played),
        "failed": len(reports) - len(played),
        "games_a_seed": played[0]["games"] if played else 0,
        **dict(zip(PLAIN, _across_seeds(played), strict=True)),
        "folder": f"runs/{folder}",
        **dict(zip(ADJUSTED, _across_seeds(adjusted if len(adjusted) == len(played) else []), strict=True)),
    }


def _across_seeds(results: Sequence[dict[str, Any]]) -> tuple[float | None, float | None, float | None, list[float]]:
    """The mean, Student's 95% interval, and each seed's rate. With one seed the interval is that match's own."""
    rates = [result["win_rate"] for result in results]
    if not rates:
        return None, None, None, rates
    mean = statistics.fmean(rates)
    low, high = results[0]["interval"]
    if len(set(rates)) > 1:
        from scipy.special import stdtrit

        margin = float(stdtrit(len(rates) - 1, 0.975)) * statistics.stdev(rates) / len(rates) ** 0.5
        low, high = max(mean - margin, 0.0), min(mean + margin, 1.0)
    return mean, low, high, rates


def _best_keys(rows: Sequence[dict[str, Any]]) -> tuple[str, str, str, str]:
    """The luck-adjusted figures, where every setting that was played has them."""
    return ADJUSTED if all(one["adjusted"] is not None for one in rows if one["seeds"]) else PLAIN


def label(of: dict[str, Any]) -> str:
    return ", ".join(f"{key} {shown(value)}" for key, value in of["setting"].items()) or "defaults"


def heading(benchmark: dict[str, Any]) -> str:
    return f"Win rate at @{benchmark['depth']} against {benchmark['opponent']}, {benchmark['games']} games a seed"


def best_first(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    mean, *_ = _best_keys(rows)
    return sorted(rows, key=lambda one: 1 if one[mean] is None else -one[mean])


def table(rows: Sequence[dict[str, Any]], benchmark: dict[str, Any]) -> str:
    def figures(one: dict[str, Any], keys: tuple[str, ...]) -> str:
        mean, low, high, _ = (one[key] for key in keys)
        return "" if mean is None else f"{mean:6.1%}  {100 * low:4.1f} to {100 * high:4.1f}"

    width = max(len(text) for text in ["setting", *map(label, rows)])
    lines = [heading(benchmark), "", f"{'setting':<{width}}  seeds    mean  95% interval  luck-adjusted  95% interval"]
    for one in best_first(rows):
        failed = f"  ({one['failed']} failed)" if one["failed"] else ""
        line = f"{label(one):<{width}}  {one['seeds']:5}  {figures(one, PLAIN)}{figures(one, ADJUSTED):>29}"
        lines.append(line.rstrip() + failed)
    return "\n".join(lines)


def write(out: pathlib.Path, rows: Sequence[dict[str, Any]], benchmark: dict[str, Any]) -> None:
    _native.write_summary(out, (_csv(rows).encode(), _plot(rows, benchmark)))


def _csv(rows: Sequence[dict[str, Any]]) -> str:
    def cell(value: object) -> str:
        # A spreadsheet would run a text that starts like a formula.
        return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else shown(value)

    columns = ["seeds", "failed", "games_a_seed", "win_rate", "low", "high", "folder", *ADJUSTED[:3]]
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
    keys = _best_keys(rows)
    for height, one in enumerate(plotted):
        mean, low, high, by_seed = (one[key] for key in keys)
        axes.plot([100 * low, 100 * high], [height] * 2, color="C0")
        axes.plot([100 * rate for rate in by_seed], [height] * one["seeds"], "|", color="0.4")
        axes.plot(100 * mean, height, "o", color="C0")
    axes.set_yticks(range(len(plotted)), [label(one)[:60] for one in plotted], parse_math=False)
    axes.set_title(heading(benchmark), parse_math=False, fontsize="medium")
    unit = "%, luck-adjusted" if keys == ADJUSTED else "%"
    axes.set_xlabel(f"{unit}: mean, 95% interval, and a tick for each seed")
    axes.grid(axis="x", alpha=0.3)
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return image.getvalue()
