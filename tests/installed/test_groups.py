"""cluster, outliers and classify from Python, and the distances that scikit-learn takes."""

import io

import numpy as np
import pandas as pd
import pytest
import trajdb
from sklearn.cluster import DBSCAN, HDBSCAN
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsTransformer


@pytest.fixture
def lanes():
    """300 noisy copies of six lines, whose ids are numbers."""
    rng = np.random.default_rng(1)
    lines = rng.random((6, 8, 2)) / 100
    points = (lines[np.arange(300) % 6] + rng.normal(0, 3e-4, (300, 8, 2))).reshape(-1, 2)
    ids = np.repeat(np.arange(300), 8)
    with trajdb.open("lanes.db", int_ids=True) as db:
        db.ingest(
            pd.DataFrame({"id": ids, "lat": 48 + points[:, 0], "lon": points[:, 1], "lane": ids % 6}), keep="lane"
        )
        yield db


def test_as_the_commands(db, run):
    db.ingest(attributes=db.list()[["id"]].assign(kind=lambda own: own["id"].str[:-3]).iloc[5:])
    for frame, command in [
        (db.cluster(5, show="kind"), "cluster --min-size=5 --show=kind"),
        (db.cluster(threshold=1.4, summary=True), "cluster --threshold=1.4 --summary"),
        (db.outliers(7, neighbours=2), "outliers -k7 --neighbours=2"),
        (db.classify("kind", k=3), "classify --label=kind -k3"),
        (db.classify("kind", "music-01"), "classify --label=kind --query=music-01"),
        (db.classify("kind", tune=True), "classify --label=kind --tune"),
    ]:
        expected = pd.read_csv(io.StringIO(run("trajdb", *command.split())))
        pd.testing.assert_frame_equal(frame, expected, check_dtype=False, atol=5e-5)
        assert len(frame) > 0 and frame.attrs["stats"]["point_pairs"] > 0
    assert db.classify("kind", db.export("music-01")).values.tolist() == [["music-01", "music", 1]]
    with pytest.raises(trajdb.ArgumentError, match="only one of"):
        db.classify("kind", "music-01", evaluate=True)


def test_the_clusters_are_scikit_learns(lanes):
    distances = lanes.matrix(measure="frechet", distance=True).to_numpy(np.float64)
    found = lanes.cluster(measure="frechet", show="lane")
    theirs = HDBSCAN(10, metric="precomputed", copy=True).fit_predict(distances)
    assert adjusted_rand_score(found["cluster"], theirs) == adjusted_rand_score(found["cluster"], found["lane"]) == 1

    found = lanes.cluster(5, threshold=75, measure="frechet")
    model = DBSCAN(75, min_samples=5, metric="precomputed").fit(distances)
    assert adjusted_rand_score(found["cluster"], model.labels_) == 1 and 0 < (model.labels_ < 0).sum() < 250
    assert found["medoid"].isna().tolist() == (model.labels_ < 0).tolist() and found["medoid"].dtype == "Int64"


@pytest.mark.parametrize("measure", ["sts", "dtw"])
def test_the_graph_is_that_of_the_matrix(lanes, measure):
    matrix = lanes.matrix(measure=measure, distance=True, where="lane < 4")
    graph = lanes.graph(7, measure=measure, where="lane < 4")
    expected = KNeighborsTransformer(n_neighbors=7, metric="precomputed").fit_transform(matrix.to_numpy())
    assert graph.ids.equals(matrix.index) and graph.ids.dtype == np.int64
    assert graph.indptr.tolist() == expected.indptr.tolist() and graph.indices.tolist() == expected.indices.tolist()
    np.testing.assert_allclose(graph.data, expected.data, rtol=1e-6, atol=1e-6)
    assert [lanes.graph(3, where=f"id IN ({ids})").shape for ids in ["", "'7'"]] == [(0, 0), (1, 1)]
    assert list(lanes.graph(3, among=iter([7])).ids) == [7]


def test_a_matrix_of_distances_has_a_zero_diagonal(db):
    db.ingest(pd.DataFrame({"id": "wordless", "lat": [48.2, 48.3], "lon": 16.37}))
    for options in [{}, {"measure": "dtw", "direction": "opposite"}]:
        scores, distances = db.matrix(**options).to_numpy(), db.matrix(**options, distance=True).to_numpy()
        assert np.array_equal(distances, np.where(np.eye(len(scores)), 0, scores if options else 2 - scores))
