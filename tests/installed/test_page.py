"""The map, in headless Chromium with no network."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from browsing import BLUE, HOSTILE, RED, hover, legend_of, listed, mask_of, pixels_of
from matplotlib.image import imsave

TILE_GREEN = (85, 250, 84)


@pytest.fixture
def show(page, run):
    """Opens a command's page as a file."""

    def show(*command):
        run("trajdb", *command, "-o", "map.html")
        page.goto(Path("map.html").resolve().as_uri())
        return page

    return show


def test_the_ranked_list_and_its_colours(db, show):
    page = show("topk", "--query=music-01", "-k15")
    expected = db.topk("music-01", 15)
    assert listed(page) == ["music-01", *expected["id"]]
    assert page.locator("li .score").all_text_contents()[1:] == [f"{score:.6f}" for score in expected["score"]]
    assert len(set(page.locator(".swatch").evaluate_all("all => all.map(one => one.style.background)"))) == 16
    assert page.locator(".degrees").count() > 4
    assert page.inner_text("#measure") == "measure sts · alpha 0.5 · max-dist 2 km"
    (query,) = db.list("music-01").itertuples()
    assert page.locator(".facts").first.inner_text() == (
        f"{query.length_m / 1000:.1f} km · {query.first_time:%Y-%m-%d %H:%M} UTC · {query.duration_s / 3600:.1f} h"
    )


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("topk --query art-01 --measure lcss --eps 75m", "measure lcss · eps 75 m"),
        ("compare art-01 art-02 --alpha 0.25 --max-dist 1234m", "measure sts · alpha 0.25 · max-dist 1234 m"),
        ("search cafe --max-dist 500m", "max-dist 500 m"),
    ],
)
def test_the_page_names_only_the_parameters_that_count(db, show, command, named):
    assert show(*command.split()).inner_text("#measure") == named


def test_the_list_highlights_a_match(db, show):
    db.ingest(pd.DataFrame({"id": list("qqaabb"), "lat": [1, 1, 2, 2, 3, 3], "lon": [1, 5] * 3}))
    page = show("topk", "--query=q", "-k2", "--measure=frechet")
    before = pixels_of(page, BLUE)
    assert before > 300 and pixels_of(page, RED) > 300
    page.locator("li button").nth(2).hover()
    assert pixels_of(page, BLUE) > 1.5 * before and pixels_of(page, RED) == 0
    page.locator("h1").hover()
    assert pixels_of(page, BLUE) == before
    page.locator("li button").nth(2).click()
    page.locator("h1").hover()
    assert pixels_of(page, RED) == 0


def test_a_points_time_and_words(db, show):
    lines = hover(show("topk", "--query=music-30"), 0, 1)
    assert lines == [
        "music-30, point 1",
        "2024-07-19T09:07:00Z",
        "music opera",
        "Theater an der Wien",
        "48.1996, 16.3639",
    ]


def test_several_queries_share_their_matches_points(db, show):
    page = show("topk", "--all", "-k3")
    assert Path("map.html").read_text().count('"packedLat": ') == 300 + db.topk(all=True, k=3)["id"].nunique()
    page.select_option("#queries", "parks-07")
    ids = ["parks-07", *db.topk("parks-07", 3)["id"]]
    assert page.evaluate("tracks.map(track => [...track.points.lat])") == [
        db.export(one)["lat"].tolist() for one in ids
    ]


def test_compare_draws_the_links(db, show):
    page = show("compare", "music-01", "music-30", "--measure=dtw")
    links = db.compare("music-01", "music-30", measure="dtw").links
    drawn = page.evaluate("scene.strokes.slice(0, -2).map(({ line }) => [line.latLng(0).lat, line.latLng(1).lat])")
    assert np.array(drawn) == pytest.approx(links[["a_lat", "b_lat"]].to_numpy())
    assert hover(page, 0, 4)[-1] == "5566.8 m from point 2 of the other"
    assert page.inner_text("#measure") == "measure dtw" and page.inner_text("dd") == "10,546 m"


@pytest.mark.parametrize("command", ["topk --query east -k1 --measure dtw", "compare east west", "export east west"])
def test_tracks_cross_180_degrees_the_short_way(db, show, command):
    db.ingest(
        pd.DataFrame({"id": ["east", "east", "west", "west"], "lat": [1, 2, 2, 3], "lon": [179, -179, -178, 178]})
    )
    box = show(*command.split()).evaluate("boxRound(scene.strokes.map(({ line }) => line.box))")
    assert 360 * (box["right"] - box["left"]) == pytest.approx(4)


@pytest.mark.parametrize(
    "command",
    [["topk", "--query", HOSTILE[0], "--query", HOSTILE[1], "-k5"], ["export", *HOSTILE], ["compare", *HOSTILE[:2]]],
)
def test_users_text_stays_text(db, show, command):
    db.ingest(pd.DataFrame({"id": HOSTILE, "lat": range(6), "lon": 2, "keywords": HOSTILE, "text": HOSTILE}))
    page = show(*command, *(["--measure=hausdorff"] if command[0] == "topk" else []))
    ids = listed(page)
    assert sorted(ids) == sorted(HOSTILE[: 2 if command[0] == "compare" else 6])
    for number, name in enumerate(ids):
        assert hover(page, number, 0)[:3] == [f"{name}, point 0", name, name]
    assert page.locator("img:not(.leaflet-tile)").count() == 0


@pytest.fixture
def crossing(db):
    """Two trajectories with hostile ids and words, which go east side by side."""
    db.delete(where="1")
    points = {"id": np.repeat(HOSTILE[:2], 5), "lat": np.repeat([1, 1.01], 5), "lon": [0, 0.1, 0.2, 0.3, 0.4] * 2}
    words = [f"{word} {HOSTILE[1]}" for word in ["start", "museum", "park", "cafe", "end"]] * 2
    db.ingest(
        pd.DataFrame({**points, "time": pd.date_range("2024-01-01", periods=5, freq="min").tolist() * 2, "text": words})
    )


def test_a_pass_is_picked_out_on_its_track(crossing, show):
    page = show("passes", "--route=1.005,0.15 1.005,0.25", "--within=1km")
    assert page.title() == "2 passes along the route" and listed(page) == [
        "route",
        *sorted(HOSTILE[:2]),
    ]
    assert page.evaluate("[[...tracks[1].points.lon], [...tracks[1].wholes[0].points.lon]]") == [
        pytest.approx([0.15, 0.2, 0.25]),
        [0, 0.1, 0.2, 0.3, 0.4],
    ]
    assert pixels_of(page, BLUE) > 1500 and hover(page, 1, 1)[0] == f"{HOSTILE[0]}, point 2"


def test_a_meeting_shows_both_tracks_and_its_place(crossing, show):
    page = show("meet", "--within=2km", "--until=2030-01-01")
    assert page.title() == "1 meeting" and listed(page) == [f"{HOSTILE[0]} and {HOSTILE[1]}"]
    assert page.locator("li .attribute").all_text_contents() == ["2024-01-01T00:00:00Z", "1112 m apart at the closest"]
    assert pixels_of(page, (255, 127, 0)) == 0
    page.locator("li button").hover()
    assert pixels_of(page, BLUE) > 2000 and pixels_of(page, (255, 127, 0)) > 2000


def test_matched_stops_are_numbered(crossing, show):
    page = show("search", "museum @1,0.11", f"cafe {HOSTILE[2]}", "-k1")
    assert sorted(page.locator(".badge").all_text_contents()) == ["1", "1", "2"]
    assert page.locator("li .attribute").all_text_contents() == [f"1: museum {HOSTILE[1]}", f"2: cafe {HOSTILE[1]}"]


def test_a_part_is_picked_out(crossing, show):
    Path("part.csv").write_text("lat,lon\n1,0.1\n1,0.2\n")
    page = show("topk", "--query-file=part.csv", "--part", "--measure=frechet")
    assert page.locator("li .attribute").all_text_contents() == ["points 1 to 2"] * 2
    assert page.evaluate("[...tracks[2].stretches[0].x].map(x => latLngAt(x, 0).lng)") == pytest.approx([0.1, 0.2])


@pytest.fixture
def tile_requests(page):
    """Answers each request for a tile with a green one, and lists the requests."""
    imsave("tile.png", np.full((256, 256, 3), (0.0, 1.0, 0.0)))
    requests = []
    page.route("https://**/*.png", lambda route: (requests.append(route.request), route.fulfill(path="tile.png")))
    return requests


def wait_for_tiles(page):
    page.wait_for_function("!tiles.isLoading() && [...document.images].every(tile => tile.style.opacity === '1')")


def test_a_file_asks_for_no_tiles_and_says_why(db, show, tile_requests):
    page = show("export", "art-01")
    assert "referrer" in page.inner_text("#no-tiles") and page.locator("#tiles").is_hidden()
    assert show("export", "art-01", "--tiles=none").locator("#no-tiles").is_hidden()
    assert tile_requests == []


def test_the_tiles_of_a_named_server_lie_under_the_tracks(db, show, tile_requests):
    page = show("export", "art-01", "--tiles=https://<b>tiles.invalid/{z}/{x}/{y}.png")
    assert page.inner_text(".leaflet-control-attribution").endswith("Tiles from <b>tiles.invalid")
    page = show("export", "art-01", "--tiles=https://tiles.invalid/{z}/{x}/{y}.png")
    wait_for_tiles(page)
    assert pixels_of(page, TILE_GREEN) > 400000 and pixels_of(page, RED) > 100
    assert {request.url.split("/")[2] for request in tile_requests} == {"tiles.invalid"}
    page.uncheck("#tiles")
    assert pixels_of(page, TILE_GREEN) == 0 and page.locator("#no-tiles").is_hidden()


def test_a_served_page_asks_openstreetmap_with_a_referrer(db, run, page, tile_requests):
    run("trajdb", "export", "art-01", "-o", "map.html")
    page.route("http://maps.invalid/*", lambda route: route.fulfill(path="map.html"))
    page.goto("http://maps.invalid/map.html")
    wait_for_tiles(page)
    asked = {(request.url.split("/")[2], request.headers["referer"]) for request in tile_requests}
    assert asked == {("tile.openstreetmap.org", "http://maps.invalid/")}
    assert "OpenStreetMap" in page.inner_text(".leaflet-control-attribution")


def test_no_results_and_many(db, show):
    assert show("export", "--keyword=none").title() == "0 trajectories"
    db.ingest(pd.DataFrame({"id": range(300), "lat": 48, "lon": 16}))
    page = show("export")
    assert page.locator("li").count() == 200
    page.click("#more")
    page.click("#more")
    assert page.locator("li").count() == 600 and page.locator("#more").is_hidden()


@pytest.mark.parametrize("command", [["topk", "--query=t0"], ["export"]])
def test_attributes_are_shown_as_text(db, show, command):
    names = [*HOSTILE[:2], "__proto__", "places"]
    db.delete(where="1")
    db.ingest(pd.DataFrame({"id": [f"t{n}" for n in range(6)], "lat": range(6), "lon": 2}))
    db.ingest(attributes=pd.DataFrame({"id": [f"t{n}" for n in range(6)]} | dict.fromkeys(names, HOSTILE)))
    page = show(*command, "--show", db.info().attributes.removeprefix("source,"))
    assert page.locator("li .attribute").all_text_contents() == [
        f"{name}: {value}" for value in HOSTILE for name in names
    ]
    assert hover(page, 1, 0)[1:5] == [f"{name}: {HOSTILE[1]}" for name in names]
    page = show(*command, "--colour", names[0])
    assert page.input_value("#colours") == names[0]
    assert sorted(name for name, _ in legend_of(page)) == sorted(HOSTILE[command[0] == "topk" :])


@pytest.fixture
def fleet(db):
    """Five trajectories that go east, one above the other."""
    db.delete(where="1")
    ids = ["a", "b", "c", "d", "e"]
    db.ingest(pd.DataFrame({"id": np.repeat(ids, 2), "lat": np.repeat(range(5), 2), "lon": [0, 5] * 5}))
    kinds = ["tug", "Fähre", "Fähre", None, "Fähre"]
    db.ingest(attributes=pd.DataFrame({"id": ids, 'the "kind"': kinds, "score": [1, 1000, 3, 2, None]}))


def test_colours_by_category_and_the_legend_isolates_one(fleet, show):
    page = show("export", '--color=THE "KIND"', '--show=score,"the ""kind"""')
    assert legend_of(page) == [("Fähre", "3"), ("tug", "1"), ("no value", "1")]
    assert pixels_of(page, RED) == pytest.approx(3 * pixels_of(page, BLUE), rel=0.3)
    page.click(".entry:has-text('tug')")
    assert listed(page) == ["a"] and pixels_of(page, RED) == 0 and pixels_of(page, BLUE) > 500
    page.click(".entry:has-text('tug')")
    assert len(listed(page)) == 5
    page.select_option("#colours", "score")
    assert page.locator(".ticks span").all_text_contents() == ["1", "2", "1000"]


def test_a_ramp_goes_by_rank_for_an_attribute_that_has_a_columns_name(fleet, show):
    page = show("topk", "--query=e", "--measure=dtw", "--colour=score")
    assert page.input_value("#colours") == "attribute_score"
    colours = page.evaluate("Object.fromEntries(tracks.map(({ id, colour }) => [id, colour]))")
    assert [colours[one] for one in "adcb"] == page.evaluate("[0, 1 / 3, 2 / 3, 1].map(rampColour)")


def test_the_search_box_finds_ids_values_and_words(db, show):
    page = show("export", "--show=source")
    page.fill("#search", "MUSIC-3")
    assert listed(page) == [f"music-3{digit}" for digit in range(10)] and page.inner_text("#found") == "10 of 300"
    assert page.evaluate("scene.strokes.length") == 10
    page.fill("#search", "cafe sacher")
    assert listed(page) == db.export().query("text == 'Café Sacher'")["trajectory_id"].unique().tolist()


def test_arrows_point_the_way(db, show):
    db.ingest(pd.DataFrame({"id": ["east", "east", "west", "west"], "lat": 0, "lon": [0, 1, 1, 0]}))
    widest_before_tip = {}
    for name in ["east", "west"]:
        thickness = mask_of(show("export", name), RED)[:, 80:-80].sum(axis=0)
        columns = np.flatnonzero(thickness > np.median(thickness) + 1)
        arrow = thickness[columns[columns < columns[0] + 20]]
        widest_before_tip[name] = arrow.argmax() < (len(arrow) - 1) / 2
    assert widest_before_tip == {"east": True, "west": False}


def test_long_ids_keep_their_ends_in_view(db, show):
    ids = ["fleet/" + "x" * length + f"/trip-{length}" for length in (60, 500)]
    db.ingest(pd.DataFrame({"id": ids, "lat": 1, "lon": 2}))
    page = show("export", *ids)
    whole, cut = listed(page)
    assert whole == ids[0] and cut.startswith("fleet/") and cut.endswith("/trip-500") and len(cut) < 100
    assert page.evaluate("byId('list').scrollWidth === byId('list').clientWidth")
    assert page.locator("li button").last.get_attribute("title") == ids[1]


def test_points_keep_seven_decimals_and_milliseconds(db, show):
    times = ["0001-01-01T00:00:00Z", "1969-12-31T23:59:59.999Z", "9999-12-31T23:59:59.001Z"]
    lat, lon = [-90, 12.3456789, 90], [179.9999999, -179.9999999, 0]
    db.ingest(pd.DataFrame({"id": "far", "time": times, "lat": lat, "lon": lon}))
    unpack = "(({ lat, lon, times }) => [[...lat], [...lon], [...times].map(timeText)])(tracks[0].points)"
    assert show("export", "far").evaluate(unpack) == [lat, lon, times]


def test_many_tracks_are_simplified_and_painted_over_many_frames(db, show):
    tracks, points = 20000, 25
    random = np.random.default_rng(1)
    ends = random.uniform(0, 1, (2, 2, tracks, 1))
    lat, lon = (
        ends[0] + (ends[1] - ends[0]) / 5 * np.linspace(0, 1, points) + random.normal(0, 1e-4, (2, tracks, points))
    )
    db.delete(where="1")
    db.ingest(pd.DataFrame({"id": np.repeat(range(tracks), points), "lat": lat.ravel(), "lon": lon.ravel()}))
    page = show("export")
    page.wait_for_function("!scene.isBusy")
    assert page.title() == "20,000 trajectories" and Path("map.html").stat().st_size < 12 * tracks * points
    assert tracks <= page.evaluate("scene.sheet.paintedPoints") < 2 * tracks
    assert page.evaluate("map.panBy([50, 0], { animate: false }), [scene.isBusy, scene.overlay !== null]") == [
        True,
        True,
    ]
    page.fill("#search", "12345")
    page.evaluate("void map.setView(shown[0].line.latLng(12), 19, { animate: false })")
    assert hover(page, page.evaluate("tracks.indexOf(shown[0])"), 12)[0] == "12345, point 12"
