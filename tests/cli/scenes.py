"""Seeded tracks for the tests. A scene is drawn in a plane, and then laid on the globe."""

import math
import random
from datetime import datetime

from plain_questions import RADIUS_M, degrees, unit

START = 1_700_000_000

# The latitude and the longitude of a scene's middle, and the metres of one of its units.
SETTINGS = {
    "city": (48.2, 16.4, 100),
    "180_degrees": (-16.8, 180, 300),
    "north_pole": (90, 0, 500),
    "south_pole": (-89.999, 77, 40),
    "ocean": (35, -40, 120e3),
    "one_metre": (1, 2, 0.2),
}


def on_globe(setting, x, y):
    lat, lon, size = SETTINGS[setting]
    middle, north, east = unit((None, lat, lon)), unit((None, lat + 90, lon)), unit((None, 0, lon + 90))
    scale = size / RADIUS_M
    vector = [m + scale * (x * e + y * n) for m, e, n in zip(middle, east, north, strict=True)]
    return tuple(round(value, 10) for value in degrees(vector))


def with_times(rng, setting, corners, start=0):
    """Some points repeat a time or a position, and some steps are long."""
    time, track = START + start, []
    for corner in corners:
        for _ in range(rng.choice([1] * 9 + [2])):
            track.append((time, *on_globe(setting, *corner)))
            time += rng.choice([0, 30, 60, 60, 60, 90, 90, 400])
    return track


def shaken(rng, corners, by):
    return [(x + rng.gauss(0, by), y + rng.gauss(0, by)) for x, y in corners]


def wander(rng, count, step=3):
    x, y, heading, corners = rng.uniform(-5, 5), rng.uniform(-5, 5), rng.uniform(0, 7), []
    for _ in range(count):
        corners.append((x, y))
        heading += rng.choice([0.3, -0.3, 1.5, math.pi]) + rng.gauss(0, 0.2)
        x, y = x + step * rng.random() * math.cos(heading), y + step * rng.random() * math.sin(heading)
    return corners


def as_csv(tracks):
    rows = (
        ",".join(
            [name, "" if point[0] is None else str(point[0]), f"{point[1]:.10f},{point[2]:.10f}", *(point[3:] or [""])]
        )
        for name, track in tracks.items()
        for point in track
    )
    return "id,time,lat,lon,keywords\n" + "".join(f"{row}\n" for row in rows)


def spelled(route):
    return " ".join(f"{lat:.10f},{lon:.10f}" for _, lat, lon in route)


def seconds_of(text):
    return datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


def lanes(seed, sizes, strays=0, setting="city"):
    """Noisy copies of a few lines, some of them reversed or equal, and strays that are like no line."""
    rng, tracks = random.Random(seed), {}
    for lane, size in enumerate([*sizes, *[1] * strays]):
        line, noise = wander(rng, 6), rng.choice([0.1, 0.3, 0.6])
        for _ in range(size):
            corners = shaken(rng, line, noise * (rng.random() < 0.9))[:: rng.choice([1] * 7 + [-1])]
            tracks[f"{rng.randrange(10**6):06}-{lane}"] = [
                (None, *on_globe(setting, *c), f"w{lane} all") for c in corners
            ]
    return as_csv(tracks)
