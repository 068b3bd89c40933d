"""What the tests of maps see in a page, or in a frame that holds one."""

import io

import numpy as np
from matplotlib.image import imread

HOSTILE = [
    "</script><script>window.broken = 1</script>",
    '<img src=x onerror="window.broken = 1">',
    "<!--<script>",
    "\"'`${window.broken = 1}\\\u2028&amp;",
    "__proto__",
    "FEATURES @script@",
]
RED, BLUE = (215, 25, 28), (31, 120, 180)


def listed(page):
    return page.locator("li .id").all_text_contents()


def legend_of(page):
    """The name and the count of each entry."""
    return list(zip(*(page.locator(f".entry .{part}").all_text_contents() for part in ["name", "count"]), strict=True))


def hover(page, track, point):
    """The lines of the tooltip."""
    pixel = page.evaluate(f"map.latLngToContainerPoint(tracks[{track}].line.latLng({point}))")
    box = page.locator("#map").bounding_box()
    page.mouse.move(box["x"] + pixel["x"] + 2, box["y"] + pixel["y"])
    return page.locator(".leaflet-tooltip > div > div").all_text_contents()


def mask_of(page, colour):
    """Which pixels of the map have about this colour."""
    page.wait_for_function("!scene.isBusy && !emphasis.isBusy")
    picture = imread(io.BytesIO(page.locator("#map").screenshot()))[..., :3] * 255
    return np.abs(picture - colour).max(axis=2) < 40


def pixels_of(page, colour):
    return mask_of(page, colour).sum()
