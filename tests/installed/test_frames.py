"""DataFrames as people have them give the database that a clean file does."""

import datetime
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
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


@pytest.mark.parametrize("weights", [{"x": 3, "y": 4, "z": np.nan}, [("x", 3.0), ("y", 4.0)]])
def test_weights(weights):
    with trajdb.open("new.db") as db:
        db.ingest(pd.DataFrame({"id": ["a", "b"], "lat": 1, "lon": 2, "keywords": [weights, {"x": 1}]}))
        assert db.score("a", "b", alpha=0) == 2 * 3 / 5


def test_options_and_the_report():
    table = frame().rename(columns={"lat": "north", "keywords": "words"}).assign(day=1)
    with trajdb.open("new.db") as db:
        report = db.ingest(table, lat="north", id=["id", "day"], split_gap=datetime.timedelta(hours=2), min_points=2)
        assert (report.trajectories_added, report.points_added, report.trajectories_too_short) == (1, 2, 1)
        assert report.notes[-1].endswith("--text could take: words")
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
