"""Draws the rates of one run."""

from dataclasses import dataclass
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure


@dataclass
class Rate:
    workload: str
    label: str
    is_product: bool
    point_pairs_per_second: float


def draw(rates: list[Rate], path: Path) -> None:
    workloads = list(dict.fromkeys(rate.workload for rate in rates))
    heights = [sum(rate.workload == workload for rate in rates) for workload in workloads]
    figure = Figure(figsize=(8, 1 + 0.4 * len(workloads) + 0.27 * len(rates)), layout="constrained")
    panels = figure.subplots(len(workloads), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for axes, workload in zip(panels, workloads, strict=True):
        own = sorted(
            (rate for rate in rates if rate.workload == workload), key=lambda rate: rate.point_pairs_per_second
        )
        billions = [rate.point_pairs_per_second / 1e9 for rate in own]
        colours = ["#1f5fa8" if rate.is_product else "#a0a0a0" for rate in own]
        bars = axes.barh([rate.label for rate in own], billions, color=colours, log=True)
        axes.bar_label(bars, [f"{value:,.0f}" if value >= 10 else f"{value:.2g}" for value in billions], padding=3)
        axes.set_title(workload, loc="left", fontweight="bold")
        axes.margins(x=0.1)
        axes.spines[["top", "right"]].set_visible(False)
    panels[-1].set_xlabel("billions of point pairs answered for in a second (log scale)")
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "trajdb"}):
        figure.savefig(path, metadata={"Date": None, "Creator": None})
