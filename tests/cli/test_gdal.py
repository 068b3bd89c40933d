"""GeoPackage, Shapefile, FlatGeobuf and other reference systems, which the optional module brings."""

import gzip
import json
import shutil
import subprocess
import zipfile

import pytest
from conftest import PROGRAM

pytestmark = pytest.mark.skipif(
    not (PROGRAM.with_name("libtrajdb_gdal.so").exists() and shutil.which("ogr2ogr")), reason="there is no GDAL"
)

ROWS = [("a", "2024-05-01T09:00:00.25+02:00", 48.2, 16.37, "Café"), ("a", "2024-05-01T08:00:00Z", 48.21, 16.38, None)]
ROWS += [("007", "2024-05-01T03:00:00-05:30", 48.3, 16.4, "bar")]
CLEAN = "id,time,lat,lon,text\n" + "".join(",".join(str(cell or "") for cell in row) + "\n" for row in ROWS)
EXPECTED = [
    ["007", "2024-05-01T08:30:00Z", "48.3", "16.4", "", "bar"],
    ["a", "2024-05-01T07:00:00.250Z", "48.2", "16.37", "", "Café"],
    ["a", "2024-05-01T08:00:00Z", "48.21", "16.38", "", ""],
]
ODD_NAME = 'a.b" FROM \\'


def collection(*features):
    return json.dumps({"type": "FeatureCollection", "features": [{"type": "Feature", **one} for one in features]})


POINTS = collection(
    *(
        {
            "properties": {"trip": id, "time": time, "text": text, ODD_NAME: 1},
            "geometry": {"type": "Point", "coordinates": [lon, lat]},
        }
        for id, time, lat, lon, text in ROWS
    )
)
AREA = collection({"geometry": {"type": "Polygon", "coordinates": [[[0, 0], [0, 1], [1, 1], [0, 0]]]}})


def convert(trajdb, content, name, *options):
    trajdb.write("source.geojson", content)
    subprocess.run(["ogr2ogr", name, "source.geojson", *options], cwd=trajdb.folder, check=True, capture_output=True)
    (trajdb.folder / "source.geojson").unlink()
    return name


def shapefile(trajdb, *options):
    """A Shapefile has dates but no times of day, so they go in as text."""
    return convert(trajdb, POINTS, "in.shp", "-oo", "DATE_AS_STRING=YES", *options)


def stored(trajdb, *arguments):
    trajdb.database.unlink(missing_ok=True)
    trajdb.run("ingest", *arguments)
    return trajdb.rows("export")


def is_near(found, expected=EXPECTED):
    return all(
        [*a[:2], *a[4:]] == [*b[:2], *b[4:]] and abs(float(a[2]) - float(b[2])) + abs(float(a[3]) - float(b[3])) < 1e-7
        for a, b in zip(found, expected, strict=True)
    )


def zipped(trajdb, name, files):
    with zipfile.ZipFile(trajdb.folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
        for own_name, content in files.items():
            archive.writestr(own_name, content)
    return name


@pytest.mark.parametrize("name", ["in.gpkg", "in.fgb"])
def test_points_with_their_times(trajdb, name):
    assert stored(trajdb, convert(trajdb, POINTS, name)) == EXPECTED
    assert stored(trajdb, trajdb.write("packed.gz", gzip.compress((trajdb.folder / name).read_bytes()))) == EXPECTED


def test_more_features_than_a_batch_holds(trajdb):
    rows = "".join(f"t{n // 999},2024-05-01T09:00:{n % 60:02}+0{n % 3}:00,{n / 1000},1\n" for n in range(2 << 14))
    expected = trajdb.stored("id,time,lat,lon\n" + rows)
    options = ["-oo", "AUTODETECT_TYPE=YES", "-oo", "X_POSSIBLE_NAMES=lon", "-oo", "Y_POSSIBLE_NAMES=lat"]
    subprocess.run(
        ["ogr2ogr", "in.gpkg", "in.csv", "-lco", "SPATIAL_INDEX=NO", *options], cwd=trajdb.folder, check=True
    )
    assert stored(trajdb, "in.gpkg") == expected


def test_a_projected_shapefile_loose_and_in_an_archive(trajdb):
    assert is_near(stored(trajdb, shapefile(trajdb, "-t_srs", "EPSG:31287")))
    parts = {f"data/TRIPS{path.suffix.upper()}": path.read_bytes() for path in trajdb.folder.glob("in.*")}
    assert is_near(stored(trajdb, zipped(trajdb, "all.zip", parts)))
    del parts["data/TRIPS.DBF"]
    assert "needs its .dbf file beside it" in trajdb.error("ingest", zipped(trajdb, "all.zip", parts))
    (trajdb.folder / "in.prj").unlink()
    assert "give their system as in --crs" in trajdb.error("ingest", "in.shp")
    assert is_near(stored(trajdb, "in.shp", "--crs=31287"))


def test_layers(trajdb):
    line = collection({"properties": {"id": "l"}, "geometry": {"type": "LineString", "coordinates": [[1, 2], [3, 4]]}})
    convert(trajdb, AREA, "in.gpkg", "-nln", "area")
    assert "has no layer of points or lines" in trajdb.error("ingest", "in.gpkg")
    assert stored(trajdb, convert(trajdb, POINTS, "in.gpkg", "-update", "-nln", ODD_NAME + "x")) == EXPECTED
    convert(trajdb, line, "in.gpkg", "-update", "-nln", "routes")
    assert "choose with --layer among" in trajdb.error("ingest", "in.gpkg")
    assert "no layer of that name; choose with --layer among 'area'" in trajdb.error("ingest", "in.gpkg", "--layer=x")
    assert [row[:4] for row in stored(trajdb, "in.gpkg", "--layer=routes")] == [
        ["l", "", "2", "1"],
        ["l", "", "4", "3"],
    ]


def test_a_named_key_of_a_geopackage_is_a_column(trajdb):
    line = {"type": "LineString", "coordinates": [[1, 2], [3, 4]]}
    lines = collection(*({"properties": {"id": number}, "geometry": line} for number in (7, 9)))
    assert [row[0] for row in stored(trajdb, convert(trajdb, lines, "in.gpkg", "-lco", "FID=id"))] == list("7799")


def test_points_that_an_index_has_sorted_by_place_need_an_order(trajdb):
    places = [[lon % 7, 1] for lon in range(0, 21, 3)]
    points = ({"properties": {"n": n}, "geometry": {"type": "Point", "coordinates": at}} for n, at in enumerate(places))
    content = collection(*points)
    assert "its index has sorted the points by place" in trajdb.error("ingest", convert(trajdb, content, "in.fgb"))
    assert len(stored(trajdb, "in.fgb", "--order=none")) == 7
    for arguments in (["in.fgb", "--order=n"], [convert(trajdb, content, "plain.fgb", "-lco", "SPATIAL_INDEX=NO")]):
        assert [row[3] for row in stored(trajdb, *arguments)] == list("0362514")


def test_a_shapefile_whose_table_has_too_few_rows(trajdb):
    convert(trajdb, collection(json.loads(POINTS)["features"][0]), "one.shp", "-oo", "DATE_AS_STRING=YES")
    shapefile(trajdb)
    (trajdb.folder / "one.dbf").replace(trajdb.folder / "in.dbf")
    assert "its .dbf file has fewer rows than it has shapes" in trajdb.error("ingest", "in.shp")


def test_columns_in_degrees_beside_another_datum_are_ambiguous(trajdb):
    point = {"properties": {"lat": 35.6, "lon": 139.7}, "geometry": {"type": "Point", "coordinates": [139.7, 35.6]}}
    convert(trajdb, collection(point), "in.gpkg", "-a_srs", "EPSG:4301")
    assert "--crs" in trajdb.error("ingest", "in.gpkg", "--lat=lat", "--lon=lon")
    assert stored(trajdb, "in.gpkg", "--lat=lat", "--lon=lon", "--crs=4326")[0][2:4] == ["35.6", "139.7"]


@pytest.mark.parametrize("name", ["in.gpkg", "in.fgb", "in.shp", "in.dbf"])
def test_a_file_that_is_cut_short_changes_nothing(trajdb, name):
    trajdb.ingest(CLEAN)
    main = shapefile(trajdb) if name in ("in.shp", "in.dbf") else convert(trajdb, POINTS, name)
    whole = (trajdb.folder / name).read_bytes()
    for length in (len(whole) - 20, len(whole) // 3):
        trajdb.write(name, whole[:length])
        assert trajdb.error("ingest", main, "--replace", "--skip-bad").startswith(f"trajdb: {main}")


def test_only_the_formats_own_driver_is_used(trajdb):
    trajdb.write("secret.csv", CLEAN)
    link = '<OGRVRTDataSource><OGRVRTLayer name="secret"><SrcDataSource>secret.csv</SrcDataSource></OGRVRTLayer>'
    assert "cannot be read as a GeoPackage" in trajdb.error(
        "ingest", trajdb.write("a.gpkg", link + "</OGRVRTDataSource>")
    )


def test_a_folder_passes_over_copies_and_what_has_no_tracks(trajdb):
    (trajdb.folder / "in").mkdir()
    trajdb.write("in/trips.csv", CLEAN)
    convert(trajdb, POINTS, "in/trips.gpkg")
    convert(trajdb, AREA, "in/area.shp")
    said = trajdb.run("ingest", "in")[1]
    assert "skipped 2 files" in said and "area.dbf" not in said and trajdb.rows("export") == EXPECTED


def test_projected_coordinates_in_text(trajdb):
    """In UTM, the central meridian has an easting of 500 km, and the equator a northing of 0."""
    on_the_equator = [["a", "", "0", "15", "", ""]]
    feature = collection({"properties": {"id": "a"}, "geometry": {"type": "Point", "coordinates": [500000, 0]}})
    for content in (
        "id,Easting (m),Northing (m),epsg\na,500000,0,32633\nb,0,0,32633\n",
        "id,geometry\na,SRID=32633;POINT(500000 0)\n",
        feature.replace("{", '{"crs": {"properties": {"name": "EPSG:32633"}}, ', 1),
    ):
        assert is_near(
            stored(trajdb, trajdb.write("in.txt", content), "--crs=EPSG:32633", "--skip-zero"), on_the_equator
        )
    many = "id,x,y\n" + "".join(f"t{n // 99},{500000 + n},{91 * n}\n" for n in range(12000))
    alone = stored(trajdb, trajdb.write("in.csv", many), "--crs=EPSG:32633", "--threads=1")
    assert len(alone) == 12000 and stored(trajdb, "in.csv", "--crs=EPSG:32633") == alone


@pytest.mark.parametrize(
    ("system", "cause"),
    [
        ("EPSG:1", "cannot convert from the reference system EPSG:1"),
        ("own.prj", "cannot convert from the reference system own.prj"),
        ("EPSG:4978", "neither a projection nor a system of degrees"),
        ("EPSG:32633", "in.csv:2: x 1e+20 and y 1 are no place"),
    ],
)
def test_a_bad_system(trajdb, system, cause):
    trajdb.write("own.prj", "+proj=utm +zone=33")
    assert cause in trajdb.refusal("x,y\n1e20,1\n", "--crs", system)


def test_without_the_module_the_message_gives_the_remedy(trajdb):
    convert(trajdb, POINTS, "in.gpkg")
    for name in ("trajdb", "libtrajdb.so.0"):
        shutil.copy(PROGRAM.with_name(name), trajdb.folder)
    trajdb.program = trajdb.folder / "trajdb"
    assert "needs GDAL, which this trajdb was built without" in trajdb.error("ingest", "in.gpkg")
    assert "from EPSG:32633 needs GDAL" in trajdb.refusal(CLEAN, "--crs=EPSG:32633")
    assert trajdb.stored(CLEAN, "--crs=EPSG:4326") == EXPECTED
