"""Scores as the distances that scikit-learn and UMAP take."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix


def distances_of(scores: "np.ndarray[Any, Any]", measure: str) -> "np.ndarray[Any, Any]":
    """It changes `scores`. The best score of sts is 2, and every other measure is a distance already."""
    return np.maximum(np.subtract(2, scores, out=scores), 0, out=scores) if measure == "sts" else scores


def graph_of(ids: "pd.Index[Any]", matches: pd.DataFrame) -> "csr_matrix":
    """Each row starts with its own trajectory, and goes on from the nearest match, as scikit-learn's graphs do."""
    from scipy.sparse import csr_matrix

    own = np.arange(len(ids))
    rows = np.concatenate([own, ids.get_indexer(pd.Index(matches["query"]))])
    columns = np.concatenate([own, ids.get_indexer(pd.Index(matches["id"]))])
    scores = matches["score"].to_numpy(copy=True)
    distances = np.concatenate([np.zeros(len(ids)), distances_of(scores, matches.attrs["stats"]["measure"])])
    order = np.argsort(rows, kind="stable")
    starts = np.searchsorted(rows[order], np.arange(len(ids) + 1))
    return csr_matrix((distances[order], columns[order], starts), shape=(len(ids), len(ids)))
