"""`db.geo`, against the GeoJSON of the command line."""

import json
import sys

import pandas as pd
import pytest
import shapely
import trajdb

ROUTE = "48.2037,16.3617 48.2085,16.3731"


@pytest.mark.parametrize(
    ("command", "role", "ask"),
    [
        (["export"], "track", lambda db: db.list()),
        (["topk", "--query=art-01"], "match", lambda db: db.topk("art-01")),
        (["search", "cafe"], "hit", lambda db: db.search("cafe")),
        (["passes", "--route", ROUTE, "--within=100m"], "pass", lambda db: db.passes(ROUTE, 100)),
        (["meet", "--within=50m"], "meeting", lambda db: db.meet(50)),
    ],
    ids=["list", "topk", "search", "passes", "meet"],
)
def test_the_geometries_are_those_of_geojson(db, run, command, role, ask):
    db.ingest(pd.DataFrame({"id": ["dot", *["across"] * 3], "lat": [1, 1, 3, 7], "lon": [2, 179, -179, 177]}))
    features = json.loads(run("trajdb", *command, "--format=geojson"))["features"]
    expected = [shapely.geometry.shape(one["geometry"]) for one in features if one["properties"]["role"] == role]
    result = ask(db).iloc[::-1]
    found = db.geo(result)
    assert found.crs == "EPSG:4326" and found.attrs.keys() == result.attrs.keys() and "geometry" not in result
    pd.testing.assert_frame_equal(pd.DataFrame(found.drop(columns="geometry")), result)
    assert expected and shapely.equals_exact(found.geometry.to_numpy(), expected[::-1], 1e-6).all()


def test_points_parts_and_pairs(db):
    points = db.geo(db.export("art-01"))
    assert points.geometry.x.equals(points["lon"]) and points.geometry.y.equals(points["lat"])
    for row in db.geo(db.topk("music-30", 3, measure="frechet", part=True)).itertuples():
        stretch = db.export(row.id)[["lon", "lat"]][row.from_index : row.to_index + 1]
        assert shapely.get_coordinates(row.geometry).tolist() == stretch.to_numpy().tolist()
    (pair,) = db.geo(db.join(k=1)).itertuples()
    assert list(pair.geometry.geoms) == db.geo([pair.a, pair.b]).geometry.tolist()
    assert db.geo(db.list(keyword="none")).empty


def test_labelled_points_that_are_not_stored(db):
    walk = pd.DataFrame({"id": "art-01", "lat": [48.2, 48.21], "lon": [16.3, 16.4]})
    (line,) = db.geo(db.classify("source", walk), query=walk).geometry
    assert list(line.coords) == [(16.3, 48.2), (16.4, 48.21)]
    with pytest.raises(trajdb.NotFoundError, match="'new'; give the points"):
        db.geo(db.classify("source", walk.assign(id="new")))


def test_without_geopandas_it_says_what_to_install(db, monkeypatch):
    monkeypatch.setitem(sys.modules, "geopandas", None)
    with pytest.raises(ImportError, match="pip install geopandas"):
        db.geo()
