"""A workload as arrays, for the scans that trajdb is compared with."""

import csv
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Matches = list[tuple[str, float]]

EARTH_RADIUS_M = 6_371_008.8


@dataclass
class Dataset:
    ids: list[str]
    first_point: Ints  # of each trajectory, and the end
    lat: Floats  # radians
    lon: Floats
    vector: Ints  # of each point
    first_term: Ints  # of each vector, and the end
    word: Ints
    weight: Floats


def unit_vectors(lat: Floats, lon: Floats) -> Floats:
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def load(path: Path) -> Dataset:
    """Read a file from workload.py: rows grouped by id, and keywords split by spaces."""
    lengths: Counter[str] = Counter()
    cells: dict[str, int] = {}
    lat, lon, vector = [], [], []
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            lengths[row["trajectory_id"]] += 1
            lat.append(float(row["lat"]))
            lon.append(float(row["lon"]))
            vector.append(cells.setdefault(row.get("keywords", ""), len(cells)))

    points_with: Counter[str] = Counter()
    for cell, points in zip(cells, np.bincount(vector).tolist(), strict=True):
        points_with.update(dict.fromkeys(cell.split(), points))
    numbers = {name: number for number, name in enumerate(sorted(points_with))}
    first_term = [0]
    word: list[int] = []
    weight: list[float] = []
    for cell in cells:
        counts = sorted(Counter(cell.split()).items())
        raw = [count * (math.log((1 + len(lat)) / (1 + points_with[name])) + 1) for name, count in counts]
        word += [numbers[name] for name, _ in counts]
        weight += [value / math.hypot(*raw) for value in raw]
        first_term.append(len(word))
    return Dataset(
        list(lengths),
        np.cumsum([0, *lengths.values()]),
        np.radians(lat),
        np.radians(lon),
        np.array(vector),
        np.array(first_term),
        np.array(word, dtype=np.int64),
        np.array(weight),
    )
