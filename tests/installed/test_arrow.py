"""Whatever offers Arrow's stream, and Python's other sources, give the database that a clean file does."""

import datetime
import decimal
import gzip
import io
import json
import subprocess
import sys
import uuid
import warnings
import zipfile
from pathlib import Path

import duckdb
import geopandas as gpd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
import shapely
import trajdb

CLEAN = """id,time,lat,lon,keywords
100000,2021-03-04T10:00:00.25Z,48.125,16.5,"[bar, café]"
100000,2021-03-04T09:00:00Z,48.25,16.25,
7,1960-01-01T00:00:00Z,-0.5,200.5,[a long word that no view holds]
"""
TIMES = [
    datetime.datetime(2021, 3, 4, 10, 0, 0, 250000),
    datetime.datetime(2021, 3, 4, 9),
    datetime.datetime(1960, 1, 1),
]
WORDS = [["bar", None, "café"], None, ["a long word that no view holds"]]
TABLE = pa.table(
    {
        "id": [100000, 100000, 7],
        "time": TIMES,
        "lat": [48.125, 48.25, -0.5],
        "lon": [16.5, 16.25, 200.5],
        "keywords": ["[bar, café]", None, "[a long word that no view holds]"],
    }
)
POINTS = shapely.points(TABLE["lon"], TABLE["lat"])


def stored(source, show=None, **options):
    Path("new.db").unlink(missing_ok=True)
    with trajdb.open("new.db") as db:
        db.ingest(source, **options)
        return db.export(show=show)


def changed(**columns):
    return pa.table({name: columns.get(name, TABLE[name]) for name in TABLE.column_names})


def cast(**types):
    return changed(**{name: TABLE[name].cast(kind) for name, kind in types.items()})


def geo_frame():
    return gpd.GeoDataFrame(TABLE.to_pandas().drop(columns=["lat", "lon"]), geometry=POINTS, crs=4326)


def saved(write, name="in.parquet"):
    write(name)
    return name


def parquet_bytes(table=TABLE):
    pq.write_table(table, "in.parquet", write_page_checksum=True)
    return Path("in.parquet").read_bytes()


def in_a_folder():
    Path("folder").mkdir()
    pq.write_table(TABLE[:1], "folder/a.parquet")
    with zipfile.ZipFile("folder/b.zip", "w") as archive:
        archive.writestr("b.parquet", parquet_bytes(TABLE[1:]))
    pq.write_table(pa.table({"name": ["no position"]}), "folder/c.parquet")
    return Path("folder")


def in_partitions():
    pq.write_to_dataset(TABLE, "parts", partition_cols=["id"])
    return "parts"


def sliced_everywhere():
    padded = pa.concat_tables([TABLE[2:], TABLE, TABLE]).combine_chunks()
    return pa.chunked_array([padded.to_struct_array().chunk(0)[1:4]]).__arrow_c_stream__


FORMS = {
    "table": lambda: TABLE,
    "batch": lambda: TABLE.to_batches()[0],
    "batches": lambda: pa.RecordBatchReader.from_batches(TABLE.schema, TABLE[:0].to_batches() + TABLE.to_batches(1)),
    "slice": lambda: pa.concat_tables([TABLE[2:], TABLE]).combine_chunks()[1:],
    "sliced struct": lambda: type("Rows", (), {"__arrow_c_stream__": staticmethod(sliced_everywhere())})(),
    "narrow": lambda: cast(id=pa.uint32(), lat=pa.float32(), lon=pa.float16(), time=pa.timestamp("ms")),
    "wide": lambda: cast(id=pa.float64(), keywords=pa.large_string(), time=pa.timestamp("ns")),
    "decimals": lambda: cast(id=pa.decimal128(19), lat=pa.decimal128(9, 6), lon=pa.decimal256(40, 20)),
    "views": lambda: cast(keywords=pa.string_view()),
    "binary": lambda: cast(keywords=pa.binary()),
    "text": lambda: cast(**dict.fromkeys(TABLE.column_names, pa.string())),
    "zone": lambda: cast(time=pa.timestamp("us", "Asia/Tokyo")),
    "date and time": lambda: cast(time=pa.time64("us")).append_column("date", TABLE["time"].cast(pa.date32())),
    "times of any name": lambda: TABLE.rename_columns({"time": "seen"}),
    "dictionaries": lambda: changed(**{name: TABLE[name].dictionary_encode() for name in TABLE.column_names}),
    "runs": lambda: changed(id=pc.run_end_encode(TABLE["id"]), keywords=pc.run_end_encode(TABLE["keywords"])),
    "lists": lambda: changed(keywords=pa.array(WORDS)),
    "list views": lambda: changed(keywords=pa.array(WORDS, pa.large_list_view(pa.string()))),
    "unused columns": lambda: (
        TABLE.append_column("a", pa.array([datetime.timedelta(1)] * 3))
        .append_column("b", pa.array([b"\0\xff"] * 3))
        .append_column("c", pa.nulls(3))
    ),
    "Polars": lambda: pl.from_arrow(changed(keywords=pa.array(WORDS))).with_columns(
        pl.col("id").cast(pl.String).cast(pl.Categorical)
    ),
    "DuckDB": lambda: duckdb.sql("SELECT * REPLACE (lat::DECIMAL(6, 3) AS lat) FROM 'clean.csv'"),
    "WKB": lambda: TABLE.drop(["lat", "lon"]).append_column("geom", pa.array(shapely.to_wkb(POINTS, byte_order=0))),
    "WKB in pandas": lambda: pd.read_parquet(saved(geo_frame().to_parquet)),
    "WKB in pandas on Arrow": lambda: pd.read_parquet(saved(geo_frame().to_parquet), dtype_backend="pyarrow"),
    "GeoArrow WKB": lambda: geo_frame().rename_geometry("place").assign(x=1, y=1).to_arrow(),
    "GeoArrow": lambda: geo_frame().to_arrow(geometry_encoding="geoarrow"),
    "GeoArrow apart": lambda: geo_frame().to_arrow(geometry_encoding="geoarrow", interleaved=False),
    "Parquet": lambda: saved(TABLE.to_pandas().set_index("time").rename_axis(None).to_parquet),
    "Parquet of any name": lambda: saved(lambda name: pq.write_table(TABLE, name), "part-0"),
    "GeoParquet": lambda: [Path(saved(geo_frame().rename_geometry("place").to_parquet))],
    "GeoParquet in GeoArrow": lambda: saved(lambda name: geo_frame().to_parquet(name, geometry_encoding="geoarrow")),
    "folder": in_a_folder,
    "partitions": in_partitions,
    "open file": lambda: open("clean.csv", "rb"),  # noqa: SIM115
    "text file": lambda: io.StringIO(CLEAN),
    "packed bytes": lambda: io.BytesIO(gzip.compress(CLEAN.encode())),
    "Parquet in memory": lambda: io.BytesIO(parquet_bytes()),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_stored_alike(form):
    Path("clean.csv").write_text(CLEAN)
    pd.testing.assert_frame_equal(stored(FORMS[form]()), stored("clean.csv"), check_exact=True)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_long_stream_is_stored_as_its_file_is(threads):
    rng = np.random.default_rng(1)
    count = 30000
    frame = pd.DataFrame(
        {
            "id": rng.integers(50, size=count),
            "time": pd.Timestamp("2024-10-20") + pd.to_timedelta(np.arange(count) * 1500, "ms"),
            "lat": np.where(rng.random(count) < 0.01, np.nan, rng.uniform(-90, 90, count)),
            "text": rng.choice(["café", "bar", None], count),
            "size": np.arange(count) // 7000,
        }
    ).assign(lon=lambda frame: frame.lat * 3)
    frame.to_csv("in.csv", index=False)
    options = {"timezone": "Europe/Vienna", "keep": "size", "show": "size"}
    table = pa.table(frame)
    for source in (frame, pa.RecordBatchReader.from_batches(table.schema, table.to_batches(777))):
        assert stored(source, threads=threads, **options).equals(stored("in.csv", threads=1, **options))
    frame.loc[[20000, 25000], "lat"] = 99
    with pytest.raises(trajdb.InputError, match="Table:20001: latitude 99"):
        stored(pa.table(frame), threads=threads)


def test_attributes_keep_their_types():
    kept = {
        "zip": ["007"],
        "number": ["12"],
        "flag": [True],
        "price": [decimal.Decimal("-0.050")],
        "hundreds": pa.array([decimal.Decimal("1.2e3")], pa.decimal128(5, -2)),
        "day": [datetime.date(2024, 5, 1)],
        "seen": [TIMES[1]],
        "key": pa.array([uuid.UUID(int=0x0123456789ABCDEF0123456789ABCDEF).bytes], pa.uuid()),
    }
    found = stored(pa.table({"id": ["a"], "lat": [1], "lon": [2], **kept}), keep=list(kept), show=list(kept))
    key = "01234567-89ab-cdef-0123-456789abcdef"
    assert found.loc[0, list(kept)].tolist() == ["007", "12", 1, -0.05, 1200, "2024-05-01", "2021-03-04T09:00:00Z", key]
    pq.write_table(pa.table({"id": ["a"], "size": [5]}), "sizes.parquet")
    with trajdb.open("new.db") as db:
        db.ingest(attributes=pl.DataFrame({"id": ["a"], "kind": ["tug"]}))
        db.ingest(attributes="sizes.parquet")
        assert db.list(show="kind,size").loc[0, ["kind", "size"]].tolist() == ["tug", 5]


@pytest.mark.parametrize(
    "weights",
    [pa.array([{"x": 3, "y": 4.0}, {"x": 1}]), pa.array([{"x": 3, "y": 4}, {"x": 1}], pa.map_(pa.string(), pa.int8()))],
)
def test_weights(weights):
    with trajdb.open("new.db") as db:
        db.ingest(pa.table({"id": ["a", "b"], "lat": [1, 1], "lon": [2, 2], "keywords": weights}))
        assert db.score("a", "b", alpha=0) == 2 * 3 / 5


@pytest.mark.parametrize("encoding", ["WKB", "geoarrow"])
@pytest.mark.parametrize("system", ["EPSG:31287", "+proj=utm +zone=33 +datum=WGS84"])
def test_lines_in_a_projection(encoding, system):
    parts = [[(16.1, 48.1), (16.2, 48.2)], [(16.3, 48.3), (16.4, 48.4)]]
    lines = gpd.GeoDataFrame({"id": ["a", "b"]}, geometry=[shapely.MultiLineString(parts), None], crs=4326).to_crs(
        system
    )
    lines.to_parquet("in.parquet", geometry_encoding=encoding)
    for source in ("in.parquet", lines.to_arrow(geometry_encoding=encoding)):
        assert np.allclose(stored(source)[["lon", "lat"]], np.concatenate(parts), rtol=0, atol=2e-5)


def test_the_only_timestamp_yields_to_a_usual_name():
    table = pa.table({"lat": [1], "lon": [2], "loaded": TIMES[:1]})
    assert stored(table)["time"].dt.year.item() == 2021
    assert stored(table.append_column("BaseDateTime", [["2020-06-30T00:00:00"]]))["time"].dt.year.item() == 2020


def test_a_file_that_is_open_as_text_takes_no_encoding():
    with pytest.raises(trajdb.ArgumentError, match="decoded already"):
        stored(io.StringIO(CLEAN), encoding="latin1")


def failing_batches():
    yield from TABLE.to_batches()
    raise OSError("the disk is gone")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: changed(lat=[1, 99, 1]), "Table:2: latitude 99"),
        (lambda: changed(id=[b"a", b"\xff", b"c"]), "Table:2: column 'id': the text is not valid UTF-8"),
        (lambda: changed(time=pa.array([2**62] * 3, pa.timestamp("s"))), "column 'time': the time is outside"),
        (lambda: changed(id=[datetime.timedelta(1)] * 3), "column 'id': Arrow's type 'tDu' is not text"),
        (lambda: changed(keywords=[[1.0, 0.0]] * 3), "look like a dense vector"),
        (lambda: TABLE.drop("lat"), "Table: no columns give a position"),
        (lambda: pa.table({"geometry": [b"\1\1\0\0\0\0"]}), "column 'geometry': the binary geometry is cut short"),
        (lambda: pa.table({"geometry": [{"lat": 1, "lon": 2}]}), "a struct of x and y"),
        (
            lambda: gpd.GeoDataFrame(geometry=[shapely.box(0, 0, 1, 1)]).to_arrow(geometry_encoding="geoarrow"),
            "polygons",
        ),
        (lambda: pa.RecordBatchReader.from_batches(TABLE.schema, failing_batches()), "the disk is gone"),
        (lambda: io.BytesIO(parquet_bytes()[:-30]), "file cannot be read as a Parquet file: "),
        (lambda: io.BytesIO(parquet_bytes().replace(b"bar", b"car", 1)), "file: it cannot be read to its end: .*CRC"),
    ],
)
def test_bad_input_names_the_cause_and_the_place(make, cause):
    with pytest.raises(trajdb.InputError, match=cause):
        stored(make())
    assert not Path("new.db").exists()


@pytest.mark.parametrize("source", [5, {"lat": [1]}, np.zeros((2, 2)), [[1, 2]], pl.LazyFrame(), pa.array([1])])
def test_anything_else_is_a_type_error(db, source):
    with pytest.raises(TypeError, match=f"a source is a path .*; not {type(source).__name__}"):
        db.ingest(source)


def test_a_files_own_exception_comes_through(db):
    with open("unreadable", "wb") as file, pytest.raises(io.UnsupportedOperation):
        db.ingest(file)
    Path("walk.gpx").write_text('<gpx><trk><trkseg><trkpt lat="1" lon="2"/></trkseg></trk></gpx>')
    with open("walk.gpx") as file:
        assert db.topk(query_file=file, k=1)["query"].item() == "walk"


def test_movingpandas():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        import movingpandas

        frame = geo_frame()[:2].assign(time=lambda frame: frame.time.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"))
        collection = movingpandas.TrajectoryCollection(frame.rename(columns={"id": "boat"}), "boat", t="time")
    for source in (collection, collection.trajectories[0]):
        assert stored(source).equals(stored(TABLE[:2]))


def test_queries_in_every_form(db):
    points = db.export("music-01")
    line = shapely.LineString(points[["lon", "lat"]])
    projected = gpd.GeoSeries([line], crs=4326).to_crs(3857)
    for query in (line, [line], projected, pl.from_pandas(points), pa.table(points)):
        assert db.topk(query, 1, measure="frechet")[["id", "score"]].values.tolist() == [["music-01", 0]]
    assert db.score(line, "music-01", measure="dtw") == 0
    for ids in (pl.Series(["art-01"]), pd.Series(["art-01"]), np.array(["art-01"])):
        assert db.topk(ids, 1)["query"].item() == "art-01"


def test_the_command_reads_parquet(run):
    Path("clean.csv").write_text(CLEAN)
    run("trajdb", "ingest", saved(geo_frame().to_parquet))
    assert run("trajdb", "topk", "--query-file=in.parquet") == run("trajdb", "topk", "--query-file=clean.csv")
    assert json.loads(run("trajdb", "info", "--format=json"))["points"] == 3
    hide = "import sys, _trajdb_command; sys.modules['pyarrow'] = None; sys.exit(_trajdb_command.main())"
    done = subprocess.run([sys.executable, "-c", hide, "ingest", "in.parquet"], capture_output=True, text=True)
    # Some builds of GDAL read Parquet too.
    assert ("already stored" if done.returncode == 0 else "pip install 'trajdb[parquet]'") in done.stderr
