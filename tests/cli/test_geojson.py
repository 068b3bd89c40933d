"""Results as GeoJSON. tests/installed has GDAL open them, and a browser the pages."""

import json

import pytest

TRACKS = """id,time,lat,lon,keywords,text
a,2020-01-01,1,2,x y,one
a,2020-01-02,1.5,2.5,,
b,,1,2.001,x,
over,2020-01-01,10,179,p,
over,2020-01-05,14,-177,q,
"""


def features(trajdb, *arguments):
    collection = json.loads(trajdb.run(*arguments, "--format=geojson")[0])
    assert collection.keys() == {"type", "features"} and collection["type"] == "FeatureCollection"
    return [
        (one["properties"], one["geometry"]["type"], one["geometry"]["coordinates"]) for one in collection["features"]
    ]


def test_a_line_a_point_and_a_cut_at_180_degrees(trajdb):
    trajdb.ingest(TRACKS)
    a, b, over = features(trajdb, "export")
    words = {"coordKeywords": ["x y", ""], "coordText": ["one", ""]}
    times = ["2020-01-01T00:00:00Z", "2020-01-02T00:00:00Z"]
    assert a == ({"role": "track", "id": "a", "coordTimes": times, **words}, "LineString", [[2, 1], [2.5, 1.5]])
    assert b == ({"role": "track", "id": "b", "coordKeywords": ["x"]}, "Point", [2.001, 1])
    assert over[1:] == ("MultiLineString", [[[179, 10], [180, 11]], [[-180, 11], [-177, 14]]])
    assert over[0]["coordTimes"] == [times, [times[1], "2020-01-05T00:00:00Z"]]
    assert over[0]["coordKeywords"] == [["p", ""], ["", "q"]]


def test_points_on_the_meridian_itself(trajdb):
    trajdb.ingest("id,lat,lon\na,1,180\na,2,-180\na,3,179\n")
    parts = [[[180, 1], [180, 1]], [[-180, 1], [-180, 2], [-180, 2]], [[180, 2], [179, 3]]]
    assert features(trajdb, "export")[0][2] == parts


def test_positions_and_times_ingest_again(trajdb):
    trajdb.ingest(TRACKS)
    trajdb.run("export", "a", "b", "-o", "out.geojson")
    assert "ignored: role, coordKeywords" in trajdb.run("ingest", "out.geojson", "--db=again.db")[1]
    assert [row[:4] for row in trajdb.rows("export", "--db=again.db")] == [
        row[:4] for row in trajdb.rows("export", "a", "b")
    ]


def test_topk_has_the_query_and_then_its_matches(trajdb):
    trajdb.ingest(TRACKS)
    query = ["topk", "--query-file", trajdb.write("q.csv", "id,lat,lon,text\nb,1,2,here\n"), "-k2"]
    own, *matches = features(trajdb, *query)
    assert own == (
        {"role": "query", "query": "b", "rank": 0, "id": "b", "score": None, "measure": "sts", "coordText": ["here"]},
        "Point",
        [2, 1],
    )
    assert [{name: match[0][name] for name in ["query", "rank", "id", "score"]} for match in matches] == trajdb.json(
        *query
    )
    assert {match[0]["id"]: match[2] for match in matches} == {"a": [[2, 1], [2.5, 1.5]], "b": [2.001, 1]}


def test_compare_has_both_and_the_links_that_have_two_ends(trajdb):
    trajdb.ingest(TRACKS)
    a, b, link = features(trajdb, "compare", "a", "b", "--measure=edr", "--eps=1km")
    assert [(side[0]["role"], side[0]["id"], side[0]["score"]) for side in (a, b)] == [("a", "a", 0.5), ("b", "b", 0.5)]
    assert (link[0]["role"], link[0]["kind"], link[2]) == ("link", "match", [[2, 1], [2.001, 1]])


def test_no_results_are_an_empty_collection(trajdb):
    trajdb.ingest(TRACKS)
    assert features(trajdb, "export", "--keyword=none") == []


@pytest.mark.parametrize("command", ["join -k1", "list", "info", "check", "selftest"])
def test_other_commands_draw_no_map(trajdb, command):
    trajdb.ingest(TRACKS)
    assert "classify and export draw maps" in trajdb.error(*command.split(), "-o", "out.html", status=2)
    assert list(trajdb.folder.glob("out*")) == []


def test_a_page_that_embeds_leaflet_has_its_licence(trajdb):
    trajdb.ingest(TRACKS)
    page = trajdb.run("export", "--format=html")[0]
    if 'integrity="sha256-' in page:
        pytest.skip("this build links to Leaflet online")
    for part in ["Vladimir Agafonkin", "Redistributions in binary form must", "POSSIBILITY OF SUCH DAMAGE."]:
        assert part in page


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("export --colour source", "--colour is for a web page"),
        ("export --colour absent -o out.html", "trajdb: --colour: no such column: absent"),
        ("export --show source --colour absent -o out.html", "--show or --colour: no such column: absent"),
        ("export --tiles none -o out.geojson", "--tiles is for a web page"),
        ("export --tiles https://tiles.invalid/{z}/{x} -o out.html", "a URL with {z}, {x} and {y}"),
        ("export --tiles https://tiles.invalid/{z}/{x}/{y}?{key} -o out.html", "a URL with {z}, {x} and {y}"),
        ("compare a b --colour source -o out.html", "not an option of compare"),
    ],
)
def test_wrong_options_for_a_page(trajdb, arguments, cause):
    trajdb.ingest(TRACKS)
    assert cause in trajdb.error(*arguments.split(), status=2)
    assert list(trajdb.folder.glob("out*")) == []
