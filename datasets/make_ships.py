#!/usr/bin/env python3
"""Write a synthetic day of ship positions on standard output, with the faults that real AIS data has.

The ships and the four ports are invented, and lie in the open North Sea. The ships wait in port between their
voyages, and some of their fixes are kilometres off. A tug tows a barge, and one cargo ship leaves its lane.
"""

import csv
import math
import random
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from itertools import pairwise
from typing import NamedTuple

SEED = 1
START = datetime(2024, 6, 1, tzinfo=timezone.utc)
MINUTES, MINUTES_PER_FIX = 24 * 60, 2
STRAY_SHARE = 0.002
LAT, LON, KM_PER_DEGREE = 56.0, 3.0, 111.195

# A position is a complex number: the kilometres east of the middle, plus 1j times the kilometres north.
WEST, NORTH, EAST, SOUTH = -24 + 0j, -2 + 17j, 25 + 4j, 6 - 16j
CROSSING = [WEST, -10 + 2j, 0j, 12 + 1j, EAST]
DETOUR = [WEST, -10 + 2j, -12 - 9j, -4 - 11j, 12 + 1j, EAST]
FERRY_LINE = [NORTH, 1 + 7j, 2 - 6j, SOUTH]
COAST = [NORTH, 10 + 16j, 20 + 11j, EAST]


class Ship(NamedTuple):
    name: str
    type: str
    lanes: list[list[complex]]  # of its voyages in turn; the last lane serves all later voyages
    knots: float
    timetable: int  # ships with one timetable sail together


def uniform(rng: random.Random, low: float, high: float) -> float:
    """Only random() is promised to give the same numbers in every version of Python."""
    return low + (high - low) * rng.random()


def offset(rng: random.Random, km: float) -> complex:
    return complex(uniform(rng, -km, km), uniform(rng, -km, km))


def positions(ship: Ship) -> Iterator[complex]:
    """One for each fix, without end. The ship sails there and back, and keeps to the right of its lane."""
    rng = random.Random(SEED + ship.timetable)
    step_km = ship.knots * uniform(rng, 0.9, 1.1) * 1.852 * MINUTES_PER_FIX / 60
    here, heading = None, 1 if ship.timetable % 2 else -1
    for voyage in range(MINUTES):
        lane = ship.lanes[min(voyage, len(ship.lanes) - 1)][::heading]
        here = here or lane[0] + offset(rng, 0.6)
        yield from [here] * int(uniform(rng, 60, 300) / MINUTES_PER_FIX)
        right = -1j * (lane[-1] - lane[0]) / abs(lane[-1] - lane[0])
        corners = [here, *(corner + right + offset(rng, 0.5) for corner in lane[1:-1]), lane[-1] + offset(rng, 0.6)]
        for start, end in pairwise(corners):
            steps = math.ceil(abs(end - start) / step_km)
            yield from (start + (end - start) * step / steps for step in range(steps))
        here, heading = corners[-1], -heading


def fleet() -> list[Ship]:
    return [
        *(Ship(f"cargo-{n:02}", "cargo", [CROSSING], 12, n) for n in range(1, 13)),
        Ship("cargo-13", "cargo", [CROSSING, DETOUR, CROSSING], 12, 13),
        *(Ship(f"ferry-{n:02}", "ferry", [FERRY_LINE], 18, 20 + n) for n in range(1, 7)),
        *(Ship(f"tanker-{n:02}", "tanker", [COAST], 10, 30 + n) for n in range(1, 8)),
        Ship("tug", "tug", [COAST], 6, 40),
        Ship("barge", "tug", [COAST], 6, 40),
    ]


def main() -> None:
    rng = random.Random(SEED)
    print("# Synthetic: invented ships between invented ports. Made by make_ships.py.")
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["id", "time", "lat", "lon", "type"])
    for ship in fleet():
        for minute, true in zip(range(0, MINUTES, MINUTES_PER_FIX), positions(ship), strict=False):
            fix = true + offset(rng, 20 if rng.random() < STRAY_SHARE else 0.02)
            lat, lon = LAT + fix.imag / KM_PER_DEGREE, LON + fix.real / KM_PER_DEGREE / math.cos(math.radians(LAT))
            stamp = (START + timedelta(minutes=minute)).strftime("%Y-%m-%dT%H:%M:%SZ")
            out.writerow([ship.name, stamp, f"{lat:.5f}", f"{lon:.5f}", ship.type])


if __name__ == "__main__":
    main()
