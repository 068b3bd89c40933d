#!/usr/bin/env python3
"""Write the synthetic sample vienna_days.csv on standard output: invented visitors' days among real sights.

With the argument `visitors`, write their attributes, vienna_visitors.csv.
"""

import csv
import math
import random
import sys
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

SEED = 1
DAYS_PER_THEME = 50
FIRST_DAY = datetime(2024, 5, 1, 7, tzinfo=timezone.utc)


class Sight(NamedTuple):
    name: str
    lat: float
    lon: float
    keywords: str


SIGHTS = {
    "art": [
        Sight("Kunsthistorisches Museum", 48.2037, 16.3617, "art museum paintings"),
        Sight("Albertina", 48.2046, 16.3682, "art museum prints"),
        Sight("Upper Belvedere", 48.1915, 16.3809, "art museum paintings palace"),
        Sight("Leopold Museum", 48.2026, 16.3592, "art museum modern"),
        Sight("mumok", 48.2038, 16.3578, "art museum modern"),
        Sight("Secession", 48.2004, 16.3658, "art gallery modern"),
        Sight("MAK", 48.2075, 16.3816, "art museum design"),
        Sight("Kunst Haus Wien", 48.2111, 16.3933, "art gallery design"),
    ],
    "music": [
        Sight("State Opera", 48.2030, 16.3691, "music opera"),
        Sight("Musikverein", 48.2005, 16.3727, "music concert"),
        Sight("Konzerthaus", 48.2006, 16.3772, "music concert"),
        Sight("Haus der Musik", 48.2040, 16.3731, "music museum"),
        Sight("Mozarthaus", 48.2081, 16.3750, "music composer museum"),
        Sight("Theater an der Wien", 48.1996, 16.3639, "music opera"),
        Sight("Volksoper", 48.2247, 16.3501, "music opera"),
        Sight("Haydnhaus", 48.1940, 16.3428, "music composer museum"),
    ],
    "palaces": [
        Sight("Hofburg", 48.2066, 16.3654, "imperial palace history"),
        Sight("Schönbrunn", 48.1858, 16.3128, "imperial palace garden"),
        Sight("Gloriette", 48.1783, 16.3087, "imperial garden view"),
        Sight("Kaisergruft", 48.2056, 16.3700, "imperial crypt history"),
        Sight("Stephansdom", 48.2085, 16.3731, "church history view"),
        Sight("Karlskirche", 48.1982, 16.3719, "church baroque"),
        Sight("Lower Belvedere", 48.1970, 16.3799, "palace baroque garden"),
        Sight("Prunksaal", 48.2062, 16.3667, "imperial library baroque"),
    ],
    "food": [
        Sight("Naschmarkt", 48.1984, 16.3630, "food market"),
        Sight("Karmelitermarkt", 48.2172, 16.3768, "food market"),
        Sight("Brunnenmarkt", 48.2118, 16.3363, "food market"),
        Sight("Café Central", 48.2104, 16.3654, "food coffee cake"),
        Sight("Café Sacher", 48.2039, 16.3697, "food coffee cake"),
        Sight("Demel", 48.2086, 16.3672, "food coffee cake"),
        Sight("Café Sperl", 48.1998, 16.3610, "food coffee"),
        Sight("Grinzing", 48.2553, 16.3425, "food wine tavern"),
    ],
    "parks": [
        Sight("Stadtpark", 48.2046, 16.3805, "outdoors park"),
        Sight("Volksgarten", 48.2080, 16.3615, "outdoors park garden"),
        Sight("Augarten", 48.2257, 16.3761, "outdoors park garden"),
        Sight("Prater Hauptallee", 48.2100, 16.4090, "outdoors park walk"),
        Sight("Donauinsel", 48.2290, 16.4100, "outdoors river swimming"),
        Sight("Alte Donau", 48.2380, 16.4290, "outdoors river swimming"),
        Sight("Türkenschanzpark", 48.2350, 16.3340, "outdoors park walk"),
        Sight("Kahlenberg", 48.2745, 16.3350, "outdoors view walk"),
    ],
    "family": [
        Sight("Tiergarten Schönbrunn", 48.1822, 16.3028, "children animals zoo"),
        Sight("Haus des Meeres", 48.1977, 16.3529, "children animals aquarium"),
        Sight("Riesenrad", 48.2167, 16.3959, "children rides view"),
        Sight("Wurstelprater", 48.2160, 16.4000, "children rides"),
        Sight("Naturhistorisches Museum", 48.2052, 16.3598, "children science museum"),
        Sight("Technisches Museum", 48.1909, 16.3180, "children science museum"),
        Sight("Schmetterlinghaus", 48.2053, 16.3665, "children animals"),
        Sight("Donauturm", 48.2403, 16.4101, "children view"),
    ],
}


def pick(rng: random.Random, count: int) -> int:
    """Only random() is promised to give the same numbers in every version of Python."""
    return int(rng.random() * count)


def plan_day(rng: random.Random, theme: str) -> list[Sight]:
    """Three to six sights of the theme and up to two others, each stop the nearest to the last."""
    own = sorted(SIGHTS[theme], key=lambda _: rng.random())[: 3 + pick(rng, 4)]
    others = [sight for name, sights in SIGHTS.items() if name != theme for sight in sights]
    left = own + sorted(others, key=lambda _: rng.random())[: pick(rng, 3)]
    day = [left.pop(0)]
    while left:
        left.sort(key=lambda sight: math.hypot(sight.lat - day[-1].lat, (sight.lon - day[-1].lon) * 2 / 3))
        day.append(left.pop(0))
    return day


def write_visitors() -> None:
    """Each theme has ten visitors, who spend five days on it."""
    rng = random.Random(SEED)
    print("# Synthetic: who spent each day of vienna_days.csv. Made by make_vienna_days.py.")
    print("trajectory_id,visitor,country,age")
    for first, theme in enumerate(SIGHTS):
        people = [(["AT", "CL", "DE", "IT", "JP", "US"][pick(rng, 6)], 18 + pick(rng, 60)) for _ in range(10)]
        for number in range(1, DAYS_PER_THEME + 1):
            country, age = people[number % 10]
            print(f"{theme}-{number:02},{10 * first + number % 10},{country},{age}")


def write_days() -> None:
    rng = random.Random(SEED)
    print("# Synthetic: invented days among real sights of Vienna. Made by make_vienna_days.py.")
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["trajectory_id", "time", "lat", "lon", "keywords", "text"])
    for theme in SIGHTS:
        for number in range(1, DAYS_PER_THEME + 1):
            time = FIRST_DAY + timedelta(days=pick(rng, 90), minutes=pick(rng, 120))
            for sight in plan_day(rng, theme):
                stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ")
                out.writerow([f"{theme}-{number:02}", stamp, sight.lat, sight.lon, sight.keywords, sight.name])
                time += timedelta(minutes=45 + pick(rng, 60))


if __name__ == "__main__":
    if sys.argv[1:] == ["visitors"]:
        write_visitors()
    else:
        write_days()
