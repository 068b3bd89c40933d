"""passes, meet, search and topk --part, worked out slowly from docs/questions.md, with none of trajdb's shortcuts.

A point is (seconds or None, lat, lon), and a track is a list of points.
"""

import itertools
import math
import re
import unicodedata

RADIUS_M = 6371008.8


def unit(point):
    lat, lon = math.radians(point[1]), math.radians(point[2])
    return math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat)


def angle(a, b):
    return 2 * math.atan2(math.dist(a, b), math.dist(a, [-x for x in b]))


def metres(a, b):
    return RADIUS_M * angle(a, b)


def between(a, b, share):
    whole = angle(a, b)
    if whole < 1e-14:
        return a
    of_a, of_b = math.sin((1 - share) * whole) / math.sin(whole), math.sin(share * whole) / math.sin(whole)
    return tuple(of_a * x + of_b * y for x, y in zip(a, b, strict=True))


def degrees(vector):
    x, y, z = vector
    return math.degrees(math.atan2(z, math.hypot(x, y))), math.degrees(math.atan2(y, x))


def least_of(function, low, high):
    """Where a function with one minimum has it, by golden sections. A tie goes to the lower end."""
    ratio = (math.sqrt(5) - 1) / 2
    ends = low, high
    left, right = high - ratio * (high - low), low + ratio * (high - low)
    at_left, at_right = function(left), function(right)
    for _ in range(40):
        if at_left <= at_right:
            high, right, at_right = right, left, at_left
            left = high - ratio * (high - low)
            at_left = function(left)
        else:
            low, left, at_left = left, right, at_right
            right = low + ratio * (high - low)
            at_right = function(right)
    return min([*ends, left], key=function)


def part_within(function, low, high, limit):
    """The first and the last argument at which such a function is at most the limit, and its minimum; or None."""
    best = least_of(function, low, high)
    if function(best) > limit:
        return None

    def edge(outside):
        inside = outside if function(outside) <= limit else best
        for _ in range(40 if inside != outside else 0):
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if function(middle) <= limit else (inside, middle)
        return inside

    return edge(low), edge(high), best


# ---- passes ----


def short_arcs(units, first_index=0):
    """Each arc is its ends, and their fractional point numbers. A single point is an arc too."""
    arcs = []
    for index, (a, b) in enumerate(itertools.pairwise(units), first_index):
        count = int(metres(a, b) / 100e3) + 1
        shares = [n / count for n in range(count + 1)]
        arcs += [(between(a, b, s), between(a, b, t), index + s, index + t) for s, t in itertools.pairwise(shares)]
    return arcs or [(units[0], units[0], first_index, first_index)]


def near_part(arc, centre, within_m):
    """By the spherical theorem of Pythagoras: the shares of the arc that are near the centre, and the closest share."""
    a, b = arc[:2]
    length, to_a, to_b = angle(a, b), angle(a, centre), angle(b, centre)
    limit = within_m / RADIUS_M
    if min(to_a, to_b) - length > limit:
        return None
    if length < 1e-14:
        return (0, 1, 0) if to_a <= limit else None

    def haversine(value):
        return math.sin(value / 2) ** 2

    # The law of haversines gives the angle at a.
    at_a = (haversine(to_b) - haversine(length - to_a)) / (math.sin(length) * math.sin(to_a)) if to_a > 0 else 0
    at_a = 2 * math.asin(math.sqrt(min(max(at_a, 0), 1)))
    aside = math.asin(math.sin(to_a) * math.sin(at_a))
    along = math.atan2(math.sin(to_a) * math.cos(at_a), math.cos(to_a))
    if aside > limit:
        return None
    half = 2 * math.asin(math.sqrt((haversine(limit) - haversine(aside)) / math.cos(aside)))
    low, high = max((along - half) / length, 0), min((along + half) / length, 1)
    return (low, high, min(max(along / length, 0), 1)) if low <= high else None


def visits(arcs, centre, within_m):
    """Each visit is the numbers of its arcs, and the fractional point number of its closest approach."""
    found = []
    for number, arc in enumerate(arcs):
        part = near_part(arc, centre, within_m)
        if part:
            if not (found and found[-1][0][-1] == number - 1 and metres(arc[0], centre) <= within_m):
                found.append(([], []))
            found[-1][0].append(number)
            distance = round(metres(between(*arc[:2], part[2]), centre), 5)
            found[-1][1].append((distance, arc[2] + part[2] * (arc[3] - arc[2])))
    return [(numbers, min(approaches)[1]) for numbers, approaches in found]


def arcs_that_finish(arcs, route, within_m, starting):
    """Alt and Godau's whole diagram: the track's arcs on which the route can end, if it starts on the given arcs."""
    finishing = set()
    on_route = [None] * len(route)  # the least share of each route's arc that can be reached
    for number in range(starting[0], len(arcs)):
        arc = arcs[number]
        on_track = near_part(arc, route[0][0], within_m)[0] if number in starting else None
        for cell, own in enumerate(route):
            side = on_route[cell]
            if side is None and on_track is None:
                continue
            right, top = near_part(own, arc[1], within_m), near_part(arc, own[1], within_m)
            least_right, least_top = 0 if on_track is not None else side, 0 if side is not None else on_track
            on_route[cell] = max(least_right, right[0]) if right and least_right <= right[1] else None
            on_track = max(least_top, top[0]) if top and least_top <= top[1] else None
        if on_track is not None:
            finishing.add(number)
    return finishing


def passes(track, route, within_m, max_gap_s=math.inf):
    """Where each pass enters and exits, as fractional point numbers."""
    route = short_arcs([unit(point) for point in route])
    breaks = [i for i in range(1, len(track)) if track[i][0] is not None and track[i][0] - track[i - 1][0] > max_gap_s]
    for first, end in itertools.pairwise([0, *breaks, len(track)]):
        arcs = short_arcs([unit(point) for point in track[first:end]], first)
        starts = [
            (closest, arcs_that_finish(arcs, route, within_m, numbers))
            for numbers, closest in visits(arcs, route[0][0], within_m)
        ]
        for numbers, leave in visits(arcs, route[-1][1], within_m):
            enters = [enter for enter, finishing in starts if finishing & set(numbers)]
            if enters:
                yield enters[-1], max(enters[-1], leave)


# ---- meet ----


def steps_of(track, max_gap_s, min_speed):
    """The steps that give a position, cut so short that the distance between two steps has one minimum."""
    steps = []
    for before, after in itertools.pairwise(track):
        a, b, seconds = unit(before), unit(after), after[0] - before[0]
        if 0 < seconds <= max_gap_s and metres(a, b) >= min_speed * seconds:
            steps += [(before[0] + s * seconds, before[0] + t * seconds, p, q) for p, q, s, t in short_arcs([a, b])]
    return steps


def position(step, time):
    return between(step[2], step[3], (time - step[0]) / (step[1] - step[0]))


def meetings(a, b, within_m, max_gap_s, min_speed=0):
    """The start, the end and the least distance of each meeting."""
    found = []
    for own, other in itertools.product(steps_of(a, max_gap_s, min_speed), steps_of(b, max_gap_s, min_speed)):
        start, end = max(own[0], other[0]), min(own[1], other[1])
        if start >= end or metres(own[2], other[2]) - metres(*own[2:]) - metres(*other[2:]) > within_m:
            continue

        def apart(time, own=own, other=other):
            return metres(position(own, time), position(other, time))

        part = part_within(apart, start, end, within_m)
        if part and found and part[0] - found[-1][1] < 1e-6:
            found[-1] = found[-1][0], part[1], min(found[-1][2], apart(part[2]))
        elif part:
            found.append((part[0], part[1], apart(part[2])))
    return found


def coincidences(a, b, within_m, lag_s):
    """The two times in order, and the distance, of each pair of recorded points that meet."""
    pairs = [(*sorted([p[0], q[0]]), metres(unit(p), unit(q))) for p in a for q in b]
    return sorted(pair for pair in pairs if pair[1] - pair[0] <= lag_s and pair[2] <= within_m)


# ---- search ----


def plain_words(text):
    return set(re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))))


def stop_matches(tracks, stops, max_dist_m):
    """For each track, each stop's match with each point. Here a point has its words as a fourth item."""
    all_words = [plain_words(point[3]) for track in tracks.values() for point in track]

    def matches(stop):
        text, _, place = stop.partition("@")
        idf = {
            w: math.log((1 + len(all_words)) / (1 + sum(w in own for own in all_words))) + 1 for w in plain_words(text)
        }

        def match(point):
            coverage = sum(idf[word] for word in plain_words(point[3]) & set(idf)) / sum(idf.values()) if idf else 1
            distance = metres(unit(point), unit([None, *map(float, place.split(","))])) if place else 0
            return coverage / (1 + distance / max_dist_m)

        return match

    matchers = [matches(stop) for stop in stops]
    return {name: [[match(point) for point in track] for match in matchers] for name, track in tracks.items()}


def is_in_order(indexes):
    taken = [index for index in indexes if index is not None]
    return all(a < b for a, b in itertools.pairwise(taken))


def score_of(matches, indexes):
    return sum(row[index] for row, index in zip(matches, indexes, strict=True) if index is not None) / len(matches)


def best_score(matches, ordered):
    """It tries every choice of points."""
    choices = itertools.product([None, *range(len(matches[0]))], repeat=len(matches))
    return max(score_of(matches, indexes) for indexes in choices if not ordered or is_in_order(indexes))


# ---- topk --part ----


def best_stretch(query, track, measure):
    """The score, and the first and the last index, from a table for every start."""
    combine = max if measure == "frechet" else lambda a, b: a + b
    costs = [[metres(unit(q), unit(p)) for p in track] for q in query]
    stretches = []
    for start in range(len(track)):
        row = [0] + [math.inf] * (len(track) - start)
        for own in costs:
            above, row = row, [math.inf]
            for j, cost in enumerate(own[start:]):
                row.append(combine(cost, min(above[j], above[j + 1], row[j])))
        stretches += [(round(score, 6), end, -start) for end, score in enumerate(row[1:], start)]
    score, end, start = min(stretches)
    return score, -start, end
