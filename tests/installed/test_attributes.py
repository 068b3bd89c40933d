"""Attributes, filters and stored defaults in Python."""

import datetime
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
import trajdb


@pytest.fixture
def ships():
    frame = pd.DataFrame(
        {
            "id": list("abcd"),
            "time": pd.date_range("2024-01-01", periods=4),
            "lat": [1, 1.1, 1.2, 1.3],
            "lon": 2.0,
            "type": [80, 70, 85, 80],
            "name, full": ["Anna", "007", "12", None],
            "draft": [2.5, np.nan, 3.0, 1e-7],
            "crew": pd.array([4, None, 2**60, 6], dtype="Int64"),
            "moored": [True, False, True, False],
            "mixed": [1, "1", 1.5, None],
        }
    )
    with trajdb.open("ships.db") as db:
        assert db.ingest(frame, keep=frame.columns[4:]).attributes_changed == 4
        yield db


def ids(frame):
    return "".join(frame["id"])


def test_values_keep_their_types(ships):
    found = ships.list(show=ships.info().attributes)
    assert found["type"].dtype == np.int64 and found["crew"].dtype == "Int64" and found["draft"].dtype == np.float64
    assert found.iloc[:, -6:].astype(object).where(found.notna(), None).to_dict("list") == {
        "type": [80, 70, 85, 80],
        "name, full": ["Anna", "007", "12", None],
        "draft": [2.5, None, 3.0, 1e-7],
        "crew": [4, None, 2**60, 6],
        "moored": [1, 0, 1, 0],
        "mixed": [1, "1", 1.5, None],
    }


def test_one_query_filters_and_shows(ships):
    found = ships.topk("a", where="type BETWEEN 80 AND 89", show=["name, full"])
    assert ids(found) == "cd" and list(found.columns)[-1] == "name, full"
    assert ships.join(k=9, same="type", show="type").iloc[:, [0, 1, 3, 4]].values.tolist() == [["a", "d", 80, 80]]
    assert list(ships.topk("a", where="0", show="type").columns)[-1] == "type"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"where": "type = ? AND draft > ?", "params": (np.int64(80), 1e-7)}, "a"),
        ({"where": '"name, full" = :name', "params": {"name": "' OR 1 --"}}, ""),
        ({"where": '"name, full" IN (?, ?)', "params": ["12", None]}, "c"),
        ({"where": "last_time >= ?", "params": [datetime.date(2024, 1, 3)]}, "cd"),
        ({"where": "last_time < ? OR last_time < ?", "params": [pd.NaT, np.datetime64("NaT", "s")], "show": []}, ""),
        ({"among": (one for one in "bcz")}, "bc"),
        ({"among": pd.Series(["a", "b"]), "exclude": {"a"}}, "b"),
        ({"among": []}, ""),
        ({"exclude": "a", "crosses": (1, 0, 3, 1.15)}, "b"),
    ],
)
def test_filters(ships, options, expected):
    assert ids(ships.list(**options)) == expected


def test_an_open_database_sees_an_update_by_another_program(ships):
    assert ids(ships.topk("a", same="type")) == "d"
    with closing(sqlite3.connect("ships.db", isolation_level=None)) as other:
        for mode, kind, expected in [("DELETE", 70, "b"), ("WAL", 85, "c"), ("WAL", 80, "d")]:
            other.execute(f"PRAGMA journal_mode = {mode}")
            other.execute("UPDATE trajdb_attribute SET type = ? WHERE id = 'a'", [kind])
            assert ids(ships.topk("a", same="type")) == expected


def test_attributes_from_a_frame_whose_index_has_the_ids(ships):
    ships.ingest(attributes=pd.DataFrame({"cluster": [0, -1]}, index=pd.Index(["a", "c"], name="id")))
    assert ids(ships.list(where="cluster NOT NULL")) == "ac"


def test_kept_times_compare_with_parameters(ships):
    times = pd.to_datetime(["2024-01-01", "2024-01-01T00:00:00.5"], format="ISO8601")
    ships.ingest(attributes=pd.DataFrame({"id": ["a", "b"], "built": times, "day": times.date}))
    assert (
        ids(ships.list(where="built = ?", params=[times[1]])) == "b"
        and ids(ships.list(where="built = first_time")) == "a"
    )
    assert ids(ships.list(where="day = ?", params=[times.date[0]])) == "ab"


def test_delete_needs_ids_or_a_filter(ships):
    with pytest.raises(trajdb.ArgumentError, match="needs an id, or a filter"):
        ships.delete()
    with pytest.raises(trajdb.ArgumentError, match="one of its columns"):
        ships.delete(exclude=ships.list())
    assert ships.delete([]).trajectories == 0
    assert ships.delete(where="type = 80").trajectories == 2 and ids(ships.list()) == "bc"


def test_a_mistake_leaves_the_database_usable(ships):
    with pytest.raises(
        trajdb.ArgumentError, match="no such column: kind; the columns of ships.db are id, source, type"
    ):
        ships.topk("a", where="kind = 1")
    with pytest.raises(trajdb.ArgumentError, match="a parameter is a number"):
        ships.topk("a", where="type = ?", params=[object()])
    assert ships.delete("b").trajectories == 1 and ids(ships.topk("a")) == "cd"


def test_stored_defaults(db):
    by_frechet = db.topk("art-01", measure="frechet")
    assert db.defaults(measure="frechet", eps="1km") == trajdb.Defaults(
        "frechet", 0.5, db.info().max_dist_m, 1000, "measure,eps"
    )
    pd.testing.assert_frame_equal(db.topk("art-01"), by_frechet)
    assert db.defaults(reset=True).stored == "" and db.topk("art-01").attrs["stats"]["measure"] == "sts"


def test_a_trajectory_that_is_not_stored_is_explained(db):
    points, stored = db.export("music-01"), db.compare("music-01", "music-30")
    points.to_csv("one.csv", index=False)
    for found in [db.compare(points, "music-30"), db.compare("music-30", query_file="one.csv")]:
        assert found.score == stored.score == db.score(points, "music-30") and found.links.equals(stored.links)
    with pytest.raises(TypeError, match="needs two ids"):
        db.score("music-01")
