"""The paper's Figs. 5 and 6, and the placers side by side."""

import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from sfc_qplacer.experiments.charts import COLOURS, GREY, chart, look

from .campaign import TOLERANCE, TOLERANCE_MS, Run
from .placers import PLACERS, PLUGIN
from .scenarios import COMBINATIONS

_MARKERS = "os^Dv<P"


def draw(runs: Sequence[Run], folder: Path) -> None:
    if own := [run for run in runs if run.placer == PLUGIN]:
        with chart(folder / "fig5-rtt.png", "Round trips through the deployed chains", 2) as panels:
            _by_length(panels[0], own, lambda run: run.rtt_ms)
            panels[0].set(title="RTT by length and tiers", ylabel="RTT (ms)")
            _errors(panels[1], runs)
        with chart(folder / "fig6-deployment.png", "Time to deploy a graph", 1) as (axes,):
            _by_length(axes, own, lambda run: run.deploy_seconds, linestyle="none")
            _medians(axes, own)
    placers = {run.placer for run in runs}
    placed = Counter((run.tiers, run.length) for run in runs)
    if by_all := [run for run in runs if placed[run.tiers, run.length] == len(placers)]:
        title = f"Measured RTT of the same {len(by_all) // len(placers)} chains, by who placed them"
        with chart(folder / "placers.png", title, 1) as (axes,):
            _placers(axes, by_all)


def _by_length(
    axes: Axes, runs: Sequence[Run], measure: Callable[[Run], float], linestyle: str = "-"
) -> None:
    for number, tiers in enumerate(COMBINATIONS):
        if own := sorted(run for run in runs if run.tiers == tiers):
            axes.plot(
                # Set apart, as several combinations have the same RTT.
                [run.length + (number - 3) * 0.04 for run in own],
                list(map(measure, own)),
                label=tiers,
                color=COLOURS[number],
                marker=_MARKERS[number],
                markersize=6,
                linestyle=linestyle,
                linewidth=1,
            )
    axes.set(xlabel="VNFs in the chain", xticks=sorted({run.length for run in runs}))


def _medians(axes: Axes, runs: Sequence[Run]) -> None:
    lengths = sorted({run.length for run in runs})
    medians = [statistics.median(r.deploy_seconds for r in runs if r.length == n) for n in lengths]
    axes.plot(lengths, medians, color=GREY, zorder=1, label="median")
    axes.set(ylabel="from request to ACTIVE (s)", ylim=(0, None))


def _errors(axes: Axes, runs: Sequence[Run]) -> None:
    predicted = np.linspace(0, 1.05 * max(20, *(run.predicted_ms for run in runs)), 200)
    allowed = np.maximum(TOLERANCE * predicted, TOLERANCE_MS)
    label = f"within {TOLERANCE:.0%} or {TOLERANCE_MS} ms"
    axes.fill_between(predicted, -allowed, allowed, color="#e3eef7", label=label)
    errors = [run.error_ms for run in runs]
    label = f"{len(runs)} deployed graphs"
    axes.scatter([run.predicted_ms for run in runs], errors, s=14, color="black", label=label)
    reach = max(5, 1.5 * max(map(abs, errors)))
    axes.set(
        title="RTT against prediction",
        xlabel="predicted RTT (ms)",
        ylabel="measured - overhead - predicted (ms)",
        ylim=(-reach, reach),
    )
    axes.legend(loc="lower right", frameon=True, framealpha=1)


def _placers(axes: Axes, runs: Sequence[Run]) -> None:
    combinations = [tiers for tiers in COMBINATIONS if any(run.tiers == tiers for run in runs)]
    placers = [placer for placer in PLACERS if any(run.placer == placer for run in runs)]
    width = 0.8 / len(placers)
    for number, placer in enumerate(placers):
        means = [
            np.mean([r.rtt_ms for r in runs if (r.tiers, r.placer) == (tiers, placer)] or np.nan)
            for tiers in combinations
        ]
        places = np.arange(len(combinations)) + (number - (len(placers) - 1) / 2) * width
        label = "Nova's scheduler" if placer == "nova" else placer
        bars = axes.bar(places, means, width * 0.92, label=label, color=look(placer)["color"])
        axes.bar_label(bars, fmt=lambda ms: f"{ms:.1f}" if ms < 10 else f"{ms:.0f}", padding=2)
    axes.set_xticks(range(len(combinations)), [c.replace("+", "\n+ ") for c in combinations])
    axes.set(xlabel="tiers that the best placement needs", ylabel="mean RTT (ms)")
    axes.grid(False, axis="x")
    axes.margins(y=0.08)
