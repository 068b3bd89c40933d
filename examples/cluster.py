#!/usr/bin/env python3
"""Cluster trajectories by the ground that they cover, and map the clusters."""

import argparse
import math
import tempfile
from pathlib import Path

import pandas as pd
import trajdb
from matplotlib.figure import Figure
from sklearn.cluster import AgglomerativeClustering


def draw(points: pd.DataFrame, clusters: "pd.Series[int]", path: Path) -> None:
    """A panel for each cluster, over all the points in grey."""
    figure = Figure(figsize=(12, 3.2 * math.ceil(clusters.nunique() / 3)), layout="constrained")
    for number, (cluster, members) in enumerate(points.groupby(points["trajectory_id"].map(clusters))):
        axes = figure.add_subplot(math.ceil(clusters.nunique() / 3), 3, number + 1)
        axes.plot(points["lon"], points["lat"], ".", color="#cccccc", markersize=2)
        for _, track in members.groupby("trajectory_id"):
            axes.plot(track["lon"], track["lat"], color=f"C{number}", alpha=0.4, linewidth=1)
        axes.set_title(f"cluster {cluster}: {members['trajectory_id'].nunique()} trajectories")
        axes.set_aspect(1 / math.cos(math.radians(points["lat"].mean())))
    figure.savefig(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tracks", type=Path, help="anything that trajdb ingests")
    parser.add_argument("map", type=Path, help="the picture to write")
    parser.add_argument("--clusters", type=int, default=6)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, trajdb.open(f"{folder}/tracks.db") as db:
        db.ingest(args.tracks)
        distances = db.matrix(measure="hausdorff", distance=True)
        points = db.export()
    model = AgglomerativeClustering(args.clusters, metric="precomputed", linkage="complete")
    clusters = pd.Series(model.fit_predict(distances), index=distances.index, name="cluster")
    draw(points, clusters, args.map)
    print(clusters.to_csv(), end="")


if __name__ == "__main__":
    main()
