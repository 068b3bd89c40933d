#!/usr/bin/env python3
"""Draw docs/measures.svg from what `trajdb compare` says of two small tracks."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

STEP_DEGREES = 0.001
# In steps east and north. The second has a stray fix, and ends early.
TRACKS: dict[str, list[tuple[float, float]]] = {
    "a": [(0, 0), (1, 0.2), (2, 0.3), (3, 0.1), (4, 0), (5, 0.2), (6, 0.5), (7, 0.6), (8, 0.5)],
    "b": [(0.1, 0.7), (0.7, 0.8), (1.3, 0.9), (2.1, 1), (3.2, 2.8), (4.1, 0.7), (5.2, 0.9), (6.1, 1.2)],
}
COLOURS = {"a": "#1f5fa8", "b": "#d9730d"}
CAPTIONS = {
    "sts": "each point's best match, averaged",
    "hausdorff": "the worst of those matches",
    "frechet": "the longest link, in order",
    "dtw": "the sum of the links, in order",
    "lcss": "1 − matches / the shorter",
    "edr": "edits / the longer",
}


def draw_panel(axes: Axes, found: dict[str, Any]) -> None:
    deciding = (found.get("deciding_a_index"), found.get("deciding_b_index"))
    for link in found["links"]:
        ends = (link["a_index"], link["b_index"])
        if None not in ends and link["kind"] != "mismatch":
            line = zip(TRACKS["a"][ends[0]], TRACKS["b"][ends[1]], strict=True)
            axes.plot(*line, color="#000000" if ends == deciding else "#a0a0a0", linewidth=2 if ends == deciding else 1)
    for name, points in TRACKS.items():
        axes.plot(*zip(*points, strict=True), "o-", color=COLOURS[name], markersize=4)
    measure, score = found["measure"], found["score"]
    axes.set_title(
        f"{measure} = {score:.2f}" if score <= 2 else f"{measure} = {score:.0f} m", loc="left", weight="bold"
    )
    axes.text(0, -0.1, CAPTIONS[measure], transform=axes.transAxes)
    axes.set_aspect("equal")
    axes.axis("off")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default="build/trajdb")
    parser.add_argument("--output", type=Path, default=Path("docs/measures.svg"))
    args = parser.parse_args()

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    with tempfile.TemporaryDirectory() as folder:
        trajdb = [args.program, f"--db={folder}/tracks.db"]
        rows = [f"{name},{x * STEP_DEGREES},{y * STEP_DEGREES}\n" for name in TRACKS for x, y in TRACKS[name]]
        subprocess.run([*trajdb, "ingest", "-"], input="id,lon,lat\n" + "".join(rows), text=True, check=True)
        for axes, measure in zip(figure.subplots(2, 3).flat, CAPTIONS, strict=True):
            options = [f"--measure={measure}", "--format=json", *(["--max-dist=300m"] if measure == "sts" else [])]
            draw_panel(axes, json.loads(subprocess.check_output([*trajdb, "compare", "a", "b", *options])))
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "trajdb"}):
        figure.savefig(args.output, metadata={"Date": None, "Creator": None} if args.output.suffix == ".svg" else None)


if __name__ == "__main__":
    main()
