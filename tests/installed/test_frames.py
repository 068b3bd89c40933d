"""DataFrames as people have them give the database that a clean file does."""

import datetime
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import shapely
import trajdb

CLEAN = """id,time,lat,lon,keywords
100000,2021-03-04T10:00:00.25Z,48.123456789012345,16.3,"[bar, café]"
100000,2021-03-04T09:00:00Z,48.2,16.4,
7,1960-01-01T00:00:00Z,-0.00001,200.1,[x]
"""


def frame():
    times = ["2021-03-04T10:00:00.25", "2021-03-04T09:00", "1960-01-01"]
    return pd.DataFrame(
        {
            "id": [100000, 100000, 7],
            "time": pd.to_datetime(times, format="ISO8601"),
            "lat": [48.123456789012345, 48.2, -0.00001],
            "lon": [16.3, 16.4, 200.1],
            "keywords": ["[bar, café]", None, "[x]"],
        }
    )


def stored(source, **options):
    Path("new.db").unlink(missing_ok=True)
    with trajdb.open("new.db") as db:
        db.ingest(source, **options)
        return db.export()


def with_points(table, crs="EPSG:4326"):
    return gpd.GeoDataFrame(
        table.drop(columns=["lat", "lon"]), geometry=gpd.points_from_xy(table.lon, table.lat), crs=crs
    )


def with_cells(*values, column="keywords"):
    cells = np.empty(len(values), object)
    for row, value in enumerate(values):
        cells[row] = value
    return pd.DataFrame({"id": [f"t{row}" for row in range(len(values))], "lat": 1, "lon": 2, column: cells})


def through_parquet(table, read=pd.read_parquet, **options):
    table.to_parquet("table.parquet")
    return read("table.parquet", **options)


FORMS = {
    "plain": lambda table: table,
    "text": lambda table: pd.read_csv("clean.csv", dtype=str),
    "objects": lambda table: table.astype(object),
    "categories": lambda table: table.astype("category"),
    "nullable": lambda table: table.convert_dtypes(),
    "float ids": lambda table: table.astype({"id": float}),
    "unsigned ids": lambda table: table.astype({"id": "uint64"}),
    "bytes": lambda table: table.assign(id=[b"100000", b"100000", b"7"]),
    "zone": lambda table: table.assign(time=table.time.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "nanoseconds": lambda table: table.astype({"time": "datetime64[ns]"}),
    "date and time": lambda table: table.assign(date=table.time.dt.normalize(), time=table.time.dt.time),
    "index": lambda table: table.set_index(["id", "time"]),
    "unnamed time index": lambda table: table.set_index("time").rename_axis(None),
    "time index of any name": lambda table: (
        table.assign(date="2000-01-01", travel_time=1).set_index("time").rename_axis("seen")
    ),
    "times of any name": lambda table: table.rename(columns={"time": "recorded_at"}),
    "gaps in lists": lambda table: table.assign(keywords=[["bar", np.nan, "café"], None, ["x", pd.NA]]),
    "reversed": lambda table: table[::-1],
    "lists": lambda table: through_parquet(table.assign(keywords=[["bar", "café"], None, ["x"]])),
    "sets": lambda table: table.assign(keywords=[{"café", "bar"}, np.nan, {"x"}]),
    "arrow": lambda table: through_parquet(table, dtype_backend="pyarrow"),
    "no fix": lambda table: pd.concat([table, pd.DataFrame({"id": [None], "lat": [np.nan]})]),
    "unused columns": lambda table: table.assign(
        blob=[b"\0\xff", "\ud800", object()], far=np.full(3, "30000", "M8[Y]").astype("M8[s]")
    ),
    "GeoDataFrame": lambda table: with_points(table).assign(x=1, lat=2),
    "GeoParquet": lambda table: through_parquet(with_points(table), gpd.read_parquet),
    "no CRS": lambda table: with_points(table, None),
    "shapes": lambda table: pd.DataFrame(with_points(table)),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_stored_alike(form):
    Path("clean.csv").write_text(CLEAN)
    pd.testing.assert_frame_equal(stored(FORMS[form](frame())), stored("clean.csv"), check_exact=True)


@pytest.mark.parametrize("kind", [gpd.GeoDataFrame, pd.DataFrame])
def test_a_projection_is_undone(kind):
    table = frame()[:2]
    found = stored(kind(with_points(table).to_crs(31287)))
    assert np.allclose(found[["lat", "lon"]], stored(table)[["lat", "lon"]], rtol=0, atol=1e-7)


def test_lines_are_trajectories():
    lines = [shapely.LineString([(1 / 3, 2, 9), (3, 4, 9)]), None, shapely.MultiLineString([[(5, 6), (7, 8)]] * 2)]
    found = stored(gpd.GeoDataFrame({"id": ["a", "b", "c"]}, geometry=lines))
    assert found["trajectory_id"].tolist() == list("aacccc") and found["lon"].tolist() == [1 / 3, 3, 5, 7, 5, 7]


def test_text_is_verbatim_and_an_export_ingests_again():
    ids = [" padded ", "'=1+1", "007", "NA", "a\nb"]
    first = stored(pd.DataFrame({"id": ids, "lat": 1, "lon": 2, "text": ids}))
    assert first["trajectory_id"].tolist() == first["text"].tolist() == sorted(ids) and first["time"].isna().all()
    assert stored(first).equals(first)


@pytest.mark.parametrize(
    "weights", [{"x": 3, "y": 4, "z": np.nan}, [("x", 3.0), ("y", 4.0)], pd.Series({"x": 3, "y": 4, "z": 0})]
)
def test_weights(weights):
    with trajdb.open("new.db") as db:
        db.ingest(with_cells(weights, {"x": 1}))
        assert db.score("t0", "t1", alpha=0) == 2 * 3 / 5


@pytest.mark.parametrize("kind", [scipy.sparse.csr_matrix, scipy.sparse.csr_array, scipy.sparse.lil_matrix])
def test_sparse_rows_are_keyword_vectors(kind):
    matrix = kind(np.array([[1, 0, 0, 0], [0, 0, 0, 1], [3, 0, 0, 4], [0, 0, 0, 0]]))
    with trajdb.open("new.db") as db:
        db.ingest(with_cells(*(matrix[row] for row in range(4))))
        assert [db.score("t0", other, alpha=0) for other in ["t1", "t2", "t3"]] == [0, 2 * 3 / 5, 0]


@pytest.mark.parametrize(
    ("column", "cell", "cause"),
    [
        ("keywords", np.array([1, 0, 0, 0]), "look like a dense vector"),
        ("keywords", [3, 5, 1], "look like a dense vector"),
        ("keywords", np.array([True, False]), "look like a dense vector"),
        ("keywords", scipy.sparse.identity(3), "column 'keywords': a sparse matrix of shape \\(3, 3\\) is not one row"),
        ("keywords", object(), "column 'keywords': the type object is not text"),
        ("keywords", ["x", range(3)], "the type range is not text"),
        ("text", np.array([1, 0, 0, 0]), "a list of numbers is not text"),
        ("text", scipy.sparse.csr_matrix([[1, 0]]), "give the column as keywords"),
        ("id", len, "column 'id': the type builtin_function_or_method"),
    ],
)
def test_a_cell_that_has_no_words_is_a_bad_row(column, cell, cause):
    table = with_cells("good", cell, column=column)
    with pytest.raises(trajdb.InputError, match=f"DataFrame:2: .*{cause}"):
        stored(table)
    assert len(stored(table, skip_bad=True)) == 1


def test_lists_of_numbers_are_still_positions():
    assert stored(with_cells((1, 2), np.array([0.5, 1e-9]), column="position").drop(columns=["lat", "lon"]))[
        "lon"
    ].tolist() == [2, 1e-9]


def test_a_frames_other_columns_change_its_meaning_as_a_files_do():
    nine = pd.Timestamp("2024-05-01 09:00")
    table = pd.DataFrame({"Time (UTC+2)": nine, "lat": [33.4], "N/S": "S", "lon": 70.6, "track_id": None})
    assert stored(table).loc[0, "trajectory_id":"lat"].tolist() == [
        "DataFrame",
        pd.Timestamp("2024-05-01 07:00Z"),
        -33.4,
    ]
    assert stored(frame()[:1], timezone="+01:00")["time"].item().hour == 9
    assert stored(frame()[:1].assign(time=nine.tz_localize("UTC")), timezone="+01:00")["time"].item().hour == 9
    with pytest.raises(trajdb.InputError, match="'collar_id' looks like one"):
        stored(pd.DataFrame({"collar_id": [7] * 200 + [8], "lat": 1, "lon": 2}))


def test_the_times_of_lines():
    lines = gpd.GeoDataFrame({"begun": [pd.Timestamp("2024-05-01")]}, geometry=[shapely.LineString([(1, 2), (3, 4)])])
    assert stored(lines)["time"].isna().all()
    assert stored(lines, interval=datetime.timedelta(seconds=15))["time"].dt.second.tolist() == [0, 15]


@pytest.mark.parametrize("empty", [frame()[:0], pd.DataFrame()])
def test_an_empty_batch_to_append(db, empty):
    assert db.ingest(empty, append=True).points_added == 0


def test_options_and_the_report():
    table = frame().rename(columns={"lat": "north", "keywords": "words"}).assign(day=1)
    with trajdb.open("new.db") as db:
        report = db.ingest(table, lat="north", id=["id", "day"], split_gap=datetime.timedelta(hours=2), min_points=2)
        assert (report.trajectories_added, report.points_added, report.trajectories_too_short) == (1, 2, 1)
        assert report.notes[-1].endswith("`text` could take: words")
        assert db.list()["id"].item().startswith("100000/1#2021-03-04")


def test_a_frame_is_a_query_too(db):
    twin = db.export("music-01").rename(columns={"trajectory_id": "who"}).assign(who="new")
    assert db.topk(twin, 2, id="who")[["query", "id", "score"]].values.tolist() == [
        ["new", "music-01", 2],
        ["new", "music-30", 1.504417],
    ]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (
            frame().assign(lat=[1, 116.3, 1], lon=40),
            "DataFrame:2: latitude 116.3 is out of range; are lat and lon swapped",
        ),
        (frame().assign(lon=[1, 1, np.inf]), "DataFrame:3: column 'lon'"),
        (frame().assign(id=[1, None, 1]), "DataFrame:2: column 'id': the id is empty"),
        (frame().assign(id=["a", "a\0b", "c"]), "DataFrame:2: column 'id': the text has a NUL"),
        (frame().assign(time=np.full(3, "30000", "M8[Y]").astype("M8[s]")), "outside the years"),
        (frame().drop(columns="lat"), "no columns give a position.*the columns are id, time, lon, keywords"),
        (frame().assign(id=2.0**53), "too long for a float"),
        (frame()[:0], "has no points"),
        (pd.DataFrame(), "no columns give a position"),
        (gpd.GeoDataFrame(geometry=[shapely.box(0, 0, 1, 1)]), "'Polygon' does not fit"),
    ],
)
def test_bad_input_names_the_cause_and_the_place(table, cause):
    with pytest.raises(trajdb.InputError, match=cause):
        stored(table)
    assert not Path("new.db").exists()


@pytest.mark.parametrize("command", ["export", "topk --query music-01", "compare music-01 over"])
def test_gdal_opens_the_geojson(db, run, command):
    db.ingest(pd.DataFrame({"id": ["over", "over", "one"], "lat": 1, "lon": [179, -179, 5], "text": "x"}))
    run("trajdb", *command.split(), "-o", "out.geojson")
    found = gpd.read_file("out.geojson", engine="pyogrio")
    assert len(found) == Path("out.geojson").read_text().count('"Feature"') and found.crs == "EPSG:4326"
    first = found.loc[found["id"] == "music-01", "geometry"].item()
    assert shapely.get_coordinates(first).tolist() == db.export("music-01")[["lon", "lat"]].values.tolist()


def test_raw_tracks_are_prepared_with_pythons_own_values():
    times = pd.date_range("2024-07-01", periods=8, freq="min")
    frame = pd.DataFrame(
        {"time": times, "lat": [0, 0, 1, 0, 0, 0, 0, 0], "lon": [0, 0.01, 0.02, 0.03, 0.03, 0.03, 0.04, 0.05]}
    )
    with trajdb.open("raw.db") as db:
        minutes = pd.Timedelta(minutes=2)
        report = db.ingest(
            frame,
            timezone="Europe/Vienna",
            max_speed="99km/h",
            split_stop=(50, minutes),
            min_length=2500,
            resample=minutes,
        )
        assert (
            report.points_stray,
            report.points_in_stops,
            report.trajectories_below_length,
            report.points_resampled,
        ) == (1, 1, 1, 3)
        assert db.export()["lon"].tolist() == [0, 0.02, 0.03] and db.list()["id"][0] == "DataFrame#2024-06-30T22:00:00Z"
