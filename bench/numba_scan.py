"""The yardstick: sts as plain compiled loops, with a haversine and a merge of word lists for each point pair."""

import math

import numba
import numpy as np
from dataset import EARTH_RADIUS_M, Dataset, Floats, Ints, Matches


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


def compile_scan(data: Dataset) -> None:
    """By scanning the first trajectory alone."""
    scan(0, 0.5, 1.0, data.first_point[:2], data.lat, data.lon, data.vector, data.first_term, data.word, data.weight)


def top_k(data: Dataset, query: str, k: int, alpha: float, max_dist_m: float) -> Matches:
    number = data.ids.index(query)
    columns = (data.first_point, data.lat, data.lon, data.vector, data.first_term, data.word, data.weight)
    scores = np.round(scan(number, float(alpha), float(max_dist_m), *columns), 6)
    scores[number] = -1
    cut = np.sort(scores)[-min(k, len(scores) - 1)]
    finalists = [(data.ids[other], float(scores[other])) for other in np.flatnonzero(scores >= cut)]
    return sorted(finalists, key=lambda match: (-match[1], match[0]))[:k]
