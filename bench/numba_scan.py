"""The yardstick: sts as plain compiled loops, with a haversine and a merge of word lists for each point pair."""

import csv
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numba
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]

EARTH_RADIUS_M = 6_371_008.8


@dataclass
class Workload:
    ids: list[str]
    first_point: Ints  # of each trajectory, and the end
    lat: Floats  # radians
    lon: Floats
    vector: Ints  # of each point
    first_term: Ints  # of each vector, and the end
    word: Ints
    weight: Floats


def load(path: Path) -> Workload:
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
    return Workload(
        list(lengths),
        np.cumsum([0, *lengths.values()]),
        np.radians(lat),
        np.radians(lon),
        np.array(vector),
        np.array(first_term),
        np.array(word, dtype=np.int64),
        np.array(weight),
    )


@numba.njit
def dot(a: int, b: int, first_term: Ints, word: Ints, weight: Floats) -> float:
    i, j, total = first_term[a], first_term[b], 0.0
    while i < first_term[a + 1] and j < first_term[b + 1]:
        if word[i] == word[j]:
            total += weight[i] * weight[j]
            i += 1
            j += 1
        elif word[i] < word[j]:
            i += 1
        else:
            j += 1
    return total


@numba.njit(parallel=True)
def scan(
    query: int,
    alpha: float,
    max_dist_m: float,
    first_point: Ints,
    lat: Floats,
    lon: Floats,
    vector: Ints,
    first_term: Ints,
    word: Ints,
    weight: Floats,
) -> Floats:
    cos_lat = np.cos(lat)
    scores = np.zeros(len(first_point) - 1)
    for other in numba.prange(len(scores)):
        row_best = np.zeros(first_point[query + 1] - first_point[query])
        column_best = np.zeros(first_point[other + 1] - first_point[other])
        for i in range(len(row_best)):
            p = first_point[query] + i
            for j in range(len(column_best)):
                q = first_point[other] + j
                north = math.sin((lat[p] - lat[q]) / 2)
                east = math.sin((lon[p] - lon[q]) / 2)
                metres = 2 * EARTH_RADIUS_M * math.asin(math.sqrt(north**2 + cos_lat[p] * cos_lat[q] * east**2))
                similarity = alpha * max(0.0, 1 - metres / max_dist_m)
                similarity += (1 - alpha) * dot(vector[p], vector[q], first_term, word, weight)
                row_best[i] = max(row_best[i], similarity)
                column_best[j] = max(column_best[j], similarity)
        scores[other] = row_best.mean() + column_best.mean()
    return scores


def top_k(data: Workload, query: str, k: int, alpha: float, max_dist_m: float) -> list[tuple[str, float]]:
    number = data.ids.index(query)
    columns = (data.first_point, data.lat, data.lon, data.vector, data.first_term, data.word, data.weight)
    scores = np.round(scan(number, alpha, max_dist_m, *columns), 6)
    scores[number] = -1
    cut = np.sort(scores)[-min(k, len(scores) - 1)]
    finalists = [(data.ids[other], float(scores[other])) for other in np.flatnonzero(scores >= cut)]
    return sorted(finalists, key=lambda match: (-match[1], match[0]))[:k]
