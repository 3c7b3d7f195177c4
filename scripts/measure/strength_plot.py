"""Draws the model card's plot from its table of stages: python scripts/measure/strength_plot.py"""

import re
from pathlib import Path

import matplotlib.pyplot as plt

CARD = Path(__file__).parents[2] / "checkpoints/README.md"
# A row of the table: players, stage, games, CPU-minutes so far, win rate and margin.
STAGE = re.compile(r"^\| (\d) \| \d \| [\d,]+ \| ([\d.]+) \| ([\d.]+) ±([\d.]+)", re.MULTILINE)

stages = [[float(cell) for cell in row] for row in STAGE.findall(CARD.read_text())]
figure, panels = plt.subplots(1, 3, figsize=(9, 2.9), layout="constrained")
for players, panel in zip((2, 3, 4), panels, strict=True):
    _, minutes, rates, margins = zip(*(row for row in stages if row[0] == players), strict=True)
    panel.errorbar(minutes, rates, margins, marker="o", capsize=3, label="net, by stage")
    panel.axhline(100 / players, color="0.4", linewidth=1, label="as good as net-v1")
    panel.set(title=f"{players} players", xlabel="CPU-minutes", xlim=(0, None))
panels[0].set(ylabel="wins against net-v1, %")
panels[0].legend(loc="center right", frameon=False)
figure.savefig(CARD.with_name("strength.png"), dpi=100)
