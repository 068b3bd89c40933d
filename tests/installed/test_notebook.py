"""`db.map`, in headless Chromium with no network."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import trajdb
from browsing import BLUE, HOSTILE, RED, hover, legend_of, listed, pixels_of

ROUTE = [(48.2037, 16.3617), (48.2085, 16.3731)]
WHAT_IS_SHOWN = """[
    document.querySelector("aside").innerText,
    scene.strokes.map(({ line, colour, weight }) => [colour, weight, line.count]),
    scene.strokes.flatMap(({ line }) => [...line.x, ...line.y]),
    [...document.querySelectorAll(".badge")].map((badge) => badge.textContent),
]"""


@pytest.fixture
def show(page):
    def show(drawn):
        drawn.save("saved.html")
        page.goto(Path("saved.html").resolve().as_uri())
        return page

    return show


@pytest.mark.parametrize(
    ("command", "draw"),
    [
        (
            ["topk", "--query=art-01", "--measure=frechet", "--part"],
            lambda db: db.map(db.topk("art-01", measure="frechet", part=True)),
        ),
        (
            ["passes", "--route=48.2037,16.3617 48.2085,16.3731", "--within=100m"],
            lambda db: db.map(db.passes(ROUTE, 100), route=ROUTE),
        ),
        (
            ["meet", "--within=50m", "--for=10min", "--colour=source"],
            lambda db: db.map(db.meet(50, for_="10min"), color="source"),
        ),
        (["search", "museum", "cafe", "zzz"], lambda db: db.map(db.search("museum", "cafe", "zzz"))),
        (["export", "art-01", "art-02"], lambda db: db.map(["art-01", "art-02"])),
        (["export", "art-01"], lambda db: db.map(db.export("art-01").sample(frac=1, random_state=1))),
        (
            ["export", "--keyword=opera", "--colour=length_m"],
            lambda db: db.map(db.list(keyword="opera").set_index("id"), colour="length_m"),
        ),
        (["cluster", "--measure=frechet"], lambda db: db.map(db.cluster(measure="frechet"))),
        (["cluster", "--summary"], lambda db: db.map(db.cluster(summary=True))),
        (["outliers", "-k3", "--measure=dtw"], lambda db: db.map(db.outliers(3, measure="dtw"))),
        (["classify", "--label=source", "--query=art-01"], lambda db: db.map(db.classify("source", "art-01"))),
    ],
    ids=["topk", "passes", "meet", "search", "ids", "export", "list", "cluster", "summary", "outliers", "classify"],
)
def test_python_draws_what_the_command_draws(db, run, page, show, command, draw):
    run("trajdb", *command, "-o", "map.html")
    page.goto(Path("map.html").resolve().as_uri())
    text, strokes, places, badges = page.evaluate(WHAT_IS_SHOWN)
    assert strokes and show(draw(db)).evaluate(WHAT_IS_SHOWN) == [
        text,
        strokes,
        pytest.approx(places, abs=1e-8),
        badges,
    ]


def test_a_notebook_shows_the_map_in_a_sandbox_also_after_hiding_it(db, page):
    ids = [HOSTILE[0], '"></iframe><script>window.broken = 1</script>']
    db.ingest(pd.DataFrame({"id": np.repeat(ids, 2), "lat": [1, 1, 2, 2], "lon": [1, 5] * 2}))
    drawn = db.map(pd.DataFrame({"id": ids, HOSTILE[1]: HOSTILE[2:4]}), colour=HOSTILE[1], height=400)
    notebook = f'<meta charset="utf-8"><div hidden>{drawn._repr_html_()}</div>'
    page.route("http://notebook.invalid/", lambda route: route.fulfill(body=notebook, content_type="text/html"))
    page.goto("http://notebook.invalid/")
    page.evaluate("document.querySelector('div').hidden = false")
    _, frame = page.frames
    frame.wait_for_function("map.getZoom() > 5")
    assert listed(frame) == ids and sorted(name for name, _ in legend_of(frame)) == sorted(HOSTILE[2:4])
    assert pixels_of(frame, RED) > 300 and pixels_of(frame, BLUE) > 300
    assert frame.evaluate("window.origin") == "null" and frame.locator("#no-tiles").is_visible()
    assert page.locator("iframe").bounding_box()["height"] == 400


def test_a_filtered_result_keeps_its_order_and_its_ranks(db, show):
    found = db.topk(["art-01", "parks-07"], 6).query("rank % 2 == 0").sort_values("score")
    page = show(db.map(found))
    page.select_option("#queries", "parks-07")
    assert listed(page) == ["parks-07", *found.query("query == 'parks-07'")["id"]]
    assert page.locator("li .rank").all_text_contents() == ["", "6", "4", "2"]
    assert show(db.map(found.iloc[:0])).title() == "0 trajectories"


def test_a_query_that_is_not_stored_is_drawn_if_it_is_given(db, show):
    walk = pd.DataFrame({"lat": [48.2, 48.21], "lon": [16.36, 16.37]})
    found = db.topk(walk, 2, measure="frechet")
    assert show(db.map(found)).locator(".facts").first.inner_text() == "not stored, so not drawn"
    assert show(db.map(found, query=walk)).evaluate("[...tracks[0].points.lat]") == [48.2, 48.21]
    assert listed(show(db.map(db.classify("source", walk), query=walk))) == ["DataFrame"]


def test_the_pairs_of_two_databases(db, show):
    with trajdb.open("other.db") as other:
        other.ingest(pd.DataFrame({"id": "art-01", "lat": [48.2, 48.21], "lon": [16.36, 16.37]}))
    pairs = db.join(k=2, with_="other.db", measure="dtw")
    with pytest.raises(trajdb.ArgumentError, match="give the same with_"):
        db.map(pairs)
    page = show(db.map(pairs, with_="other.db"))
    assert page.title() == "2 similar pairs" and listed(page) == [f"art-01 and {b}" for b in pairs["b"]]
    assert page.evaluate("tracks[1].wholes.map(({ points }) => [...points.lat])") == [
        [48.2, 48.21],
        db.export(pairs["b"][1])["lat"].tolist(),
    ]


@pytest.fixture
def lanes(db):
    """Six trajectories that go east, with the ids 0 to 5."""
    db.ingest(pd.DataFrame({"id": np.repeat(range(6), 2), "lat": np.repeat(range(6), 2), "lon": [0, 6] * 6}))
    return db


def test_clusters(lanes, show):
    members = {"cluster": [-1, 0, 0, 0, 1, 1], "size": [1, 3, 3, 3, 2, 2], "medoid": [None, 2, 2, 2, 5, 5]}
    page = show(lanes.map(pd.DataFrame({"id": range(6), **members})))
    assert page.title() == "2 clusters among 6 trajectories" and listed(page) == list("213540")
    assert legend_of(page) == [("cluster 0", "3"), ("cluster 1", "2"), ("noise", "1")]
    strokes = page.evaluate(
        "scene.strokes.map(({ line, colour, weight }) => [Math.round(line.latLng(0).lat), colour, weight])"
    )
    assert strokes[0] == [0, "#b4b4b4", 2] and {lat for lat, _, weight in strokes if weight > 2} == {2, 5}
    assert hover(page, 3, 0)[:2] == ["5, point 0", "cluster 1"]
    page.click(".entry:has-text('cluster 1')")
    assert listed(page) == ["5", "4"] and pixels_of(page, RED) == 0 and pixels_of(page, BLUE) > 1000


def test_a_summary_of_clusters_has_their_medoids_and_sizes(lanes, show):
    summary = pd.DataFrame({"cluster": [0, 1], "size": [30, 20], "medoid": [2, 5], "words": ["opera", ""]})
    page = show(lanes.map(summary))
    assert page.title() == "The medoids of 2 clusters" and listed(page) == ["2", "5"]
    assert legend_of(page) == [("cluster 0", "30"), ("cluster 1", "20")]
    assert lanes.geo(summary).bounds["miny"].tolist() == [2, 5]


def test_a_route_may_be_text_with_semicolons(db):
    passes = db.passes(ROUTE, 100)
    text = ";".join(f"{lat},{lon}" for lat, lon in ROUTE)
    assert db.map(passes, route=text).html == db.map(passes, route=ROUTE).html


def test_outliers(lanes, show):
    outliers = pd.DataFrame({"rank": [1, 2], "id": [5, 0], "score": [2500.4, 12.5]})
    outliers.attrs["stats"] = lanes.topk(0, measure="frechet").attrs["stats"]
    page = show(lanes.map(outliers))
    assert page.title() == "2 outliers" and page.inner_text("#measure") == "measure frechet"
    assert page.locator("li button span").all_text_contents() == ["1", "", "5", "2,500 m", "2", "", "0", "12.5 m"]


def test_attributes_named_as_the_columns_of_clusters_leave_outliers_outliers(lanes, show):
    outliers = pd.DataFrame({"rank": [1, 2], "id": [5, 0], "score": [0.5, 0.7], "cluster": [0, 0], "medoid": [5, 5]})
    assert show(lanes.map(outliers)).title() == "2 outliers"


def test_labels(lanes, show):
    labels = pd.DataFrame({"id": range(4), "label": [HOSTILE[1], 0, 0, None], "confidence": [1, 0.5, 0.25, 0]})
    page = show(lanes.map(labels))
    assert legend_of(page) == [("0", "2"), (HOSTILE[1], "1"), ("no label", "1")]
    assert page.locator("li .score").all_text_contents() == ["100%", "50%", "25%", "0%"]
    assert show(lanes.map(labels, colour="confidence")).locator(".ticks span").all_text_contents() == [
        "0%",
        "25%",
        "100%",
    ]


def test_the_numbers_of_a_categorical_column_get_a_legend(lanes, show):
    types = pd.DataFrame({"id": range(3), "type": pd.Categorical([80, 70, 80])})
    assert legend_of(show(lanes.map(types, colour="type"))) == [("80", "2"), ("70", "1")]


@pytest.mark.parametrize(
    ("draw", "error", "cause"),
    [
        (lambda db: db.map(["nobody"]), trajdb.NotFoundError, "no trajectory 'nobody'"),
        (lambda db: db.map(pd.DataFrame({"x": [1]})), trajdb.ArgumentError, "lacks the column id"),
        (lambda db: db.map(pd.DataFrame({"id": [None]})), trajdb.ArgumentError, "a row with no id"),
        (lambda db: db.map(colour="absent"), trajdb.ArgumentError, "^`colour`: no such column: absent"),
        (lambda db: db.map(tiles="osm"), trajdb.ArgumentError, "a URL with"),
        (lambda db: db.map(db.passes(ROUTE, 100), route="48"), trajdb.ArgumentError, "a pair"),
        (lambda db: db.map(db.passes(ROUTE, 100).assign(to_index=99)), trajdb.ArgumentError, "has changed since"),
        (lambda db: db.map("art-01").save("absent/map.html"), trajdb.FileError, "cannot write"),
    ],
)
def test_mistakes(db, draw, error, cause):
    with pytest.raises(error, match=cause):
        draw(db)
