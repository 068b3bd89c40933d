"""The map, in headless Chromium with no network."""

import io
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread, imsave
from playwright.sync_api import sync_playwright

HOSTILE = [
    "</script><script>window.broken = 1</script>",
    '<img src=x onerror="window.broken = 1">',
    "<!--<script>",
    "\"'`${window.broken = 1}\\\u2028&amp;",
    "__proto__",
    "FEATURES @script@",
]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def show(browser, run):
    """Opens a command's page. It may ask for nothing but tiles, which it gets only if there is a `tile`."""
    page = browser.new_page(viewport={"width": 1100, "height": 700})
    page.set_default_timeout(10000)
    faults = []
    page.on("pageerror", faults.append)

    def show(*command, tile=None):
        def answer(route):
            if not route.request.url.startswith("https://tile.openstreetmap.org/"):
                faults.append(route.request.url)
            return route.fulfill(body=tile, content_type="image/png") if tile else route.abort()

        run("trajdb", *command, "-o", "map.html")
        page.route(lambda url: not url.startswith("file:"), answer)
        page.goto(Path("map.html").resolve().as_uri())
        return page

    yield show
    assert faults == [] and page.evaluate("window.broken") is None
    page.close()


def hover(page, track, point):
    """The lines of the tooltip."""
    pixel = page.evaluate(f"map.latLngToContainerPoint(tracks[{track}].places[{point}])")
    box = page.locator("#map").bounding_box()
    page.mouse.move(box["x"] + pixel["x"] + 2, box["y"] + pixel["y"])
    return page.locator(".leaflet-tooltip > div > div").all_text_contents()


def pixels_of(page, colour):
    page.evaluate("new Promise(requestAnimationFrame)")
    picture = imread(io.BytesIO(page.locator("#map").screenshot()))[..., :3] * 255
    return (np.abs(picture - colour).max(axis=2) < 40).sum()


def test_the_ranked_list_and_its_colours(db, show):
    page = show("topk", "--query=music-01", "-k15")
    expected = db.topk("music-01", 15)
    assert page.locator("li .id").all_text_contents() == ["music-01", *expected["id"]]
    assert page.locator("li .score").all_text_contents()[1:] == [f"{score:.6f}" for score in expected["score"]]
    assert len(set(page.locator(".swatch").evaluate_all("all => all.map(one => one.style.background)"))) == 16
    assert (
        page.locator(".degrees").count() > 4
        and "OpenStreetMap" in page.locator(".leaflet-control-attribution").inner_text()
    )


def test_the_list_highlights_a_match(db, show):
    db.ingest(pd.DataFrame({"id": list("qqaabb"), "lat": [1, 1, 2, 2, 3, 3], "lon": [1, 5] * 3}))
    page = show("topk", "--query=q", "-k2", "--measure=frechet")
    red, blue = (215, 25, 28), (31, 120, 180)
    before = pixels_of(page, blue)
    assert before > 300 and pixels_of(page, red) > 300
    page.locator("li button").nth(2).hover()
    assert pixels_of(page, blue) > 1.5 * before and pixels_of(page, red) == 0
    page.locator("h1").hover()
    assert pixels_of(page, blue) == before
    page.locator("li button").nth(2).click()
    page.locator("h1").hover()
    assert pixels_of(page, red) == 0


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
    assert Path("map.html").read_text().count('"lat": [') <= 600
    page.select_option("#queries", "parks-07")
    ids = ["parks-07", *db.topk("parks-07", 3)["id"]]
    assert page.evaluate("tracks.map(track => track.lat)") == [db.export(one)["lat"].tolist() for one in ids]


def test_compare_draws_the_links(db, show):
    page = show("compare", "music-01", "music-30", "--measure=dtw")
    links = db.compare("music-01", "music-30", measure="dtw").links
    drawn = page.evaluate("scene.getLayers().filter(one => one.options.role === 'link').map(one => one.getLatLngs())")
    assert [[end["lat"] for end in ends] for ends in drawn] == links[["a_lat", "b_lat"]].values.tolist()
    assert hover(page, 0, 4)[-1] == "5566.8 m from point 2 of the other" and "dtw" in page.locator("dl").inner_text()


@pytest.mark.parametrize("command", ["topk --query east -k1 --measure dtw", "compare east west", "export east west"])
def test_tracks_cross_180_degrees_the_short_way(db, show, command):
    db.ingest(
        pd.DataFrame({"id": ["east", "east", "west", "west"], "lat": [1, 2, 2, 3], "lon": [179, -179, -178, 178]})
    )
    assert show(*command.split()).evaluate(
        "scene.getBounds().getEast() - scene.getBounds().getWest()"
    ) == pytest.approx(4)


@pytest.mark.parametrize(
    "command",
    [["topk", "--query", HOSTILE[0], "--query", HOSTILE[1], "-k5"], ["export", *HOSTILE], ["compare", *HOSTILE[:2]]],
)
def test_users_text_stays_text(db, show, command):
    db.ingest(pd.DataFrame({"id": HOSTILE, "lat": range(6), "lon": 2, "keywords": HOSTILE, "text": HOSTILE}))
    page = show(*command, *(["--measure=hausdorff"] if command[0] == "topk" else []))
    ids = page.locator("li .id").all_text_contents()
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
    assert page.title() == "2 passes along the route" and page.locator("li .id").all_text_contents() == [
        "route",
        *sorted(HOSTILE[:2]),
    ]
    assert page.evaluate("[tracks[1].lon, tracks[1].wholes[0].lon]") == [
        pytest.approx([0.15, 0.2, 0.25]),
        [0, 0.1, 0.2, 0.3, 0.4],
    ]
    assert pixels_of(page, (31, 120, 180)) > 1500 and hover(page, 1, 1)[0] == f"{HOSTILE[0]}, point 2"


def test_a_meeting_shows_both_tracks_and_its_place(crossing, show):
    page = show("meet", "--within=2km", "--until=2030-01-01")
    assert page.title() == "1 meeting" and page.locator("li .id").all_text_contents() == [
        f"{HOSTILE[0]} and {HOSTILE[1]}"
    ]
    assert page.locator("li .attribute").all_text_contents() == ["2024-01-01T00:00:00Z", "1112 m apart at the closest"]
    assert pixels_of(page, (255, 127, 0)) == 0
    page.locator("li button").hover()
    assert pixels_of(page, (31, 120, 180)) > 2000 and pixels_of(page, (255, 127, 0)) > 2000


def test_matched_stops_are_numbered(crossing, show):
    page = show("search", "museum @1,0.11", f"cafe {HOSTILE[2]}", "-k1")
    assert sorted(page.locator(".badge").all_text_contents()) == ["1", "1", "2"]
    assert page.locator("li .attribute").all_text_contents() == [f"1: museum {HOSTILE[1]}", f"2: cafe {HOSTILE[1]}"]


def test_a_part_is_picked_out(crossing, show):
    Path("part.csv").write_text("lat,lon\n1,0.1\n1,0.2\n")
    page = show("topk", "--query-file=part.csv", "--part", "--measure=frechet")
    assert page.locator("li .attribute").all_text_contents() == ["points 1 to 2"] * 2
    assert page.evaluate("tracks[2].stretches[0].map(place => place.lng)") == [0.1, 0.2]


def test_tiles_lie_under_the_tracks_when_they_come(db, show):
    imsave("tile.png", np.full((256, 256, 3), (0.0, 1.0, 0.0)))
    page = show("export", "art-01", tile=Path("tile.png").read_bytes())
    page.wait_for_function("!tiles.isLoading() && [...document.images].every(tile => tile.style.opacity === '1')")
    assert pixels_of(page, (85, 250, 84)) > 400000 and pixels_of(page, (215, 25, 28)) > 100
    page.uncheck("#tiles")
    assert pixels_of(page, (85, 250, 84)) == 0


def test_no_results_and_many(db, show):
    assert show("export", "--keyword=none").title() == "0 trajectories"
    db.ingest(pd.DataFrame({"id": range(300), "lat": 48, "lon": 16}))
    page = show("export")
    assert page.locator("li").count() == 500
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
