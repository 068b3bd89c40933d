"""A reader of the database file made from docs/format.md alone, which can also forge valid checksums."""

import ctypes
import math
import sqlite3
import struct
from bisect import bisect_right
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, pairwise

XXHASH, ZSTD = ctypes.CDLL("libxxhash.so.0"), ctypes.CDLL("libzstd.so.1")
XXHASH.XXH3_64bits_withSeed.restype = ZSTD.ZSTD_getFrameContentSize.restype = ctypes.c_uint64
ZSTD.ZSTD_decompress.restype = ZSTD.ZSTD_compress.restype = ZSTD.ZSTD_findFrameCompressedSize.restype = ctypes.c_ssize_t

KINDS = ["words", "labels", "places", "chunk", "loose", "tail", "ledger"]
DICTIONARY, CHUNKS = KINDS[:3], KINDS[3:6]
COUNTS = [
    "words",
    "labels",
    "places",
    "trajectories",
    "word bytes",
    "label bytes",
    "id bytes",
    "terms",
    "points",
    "uses",
]
# In order of number, each with its type and the count that is its length.
COLUMNS = {
    "words": ("bytes", "word bytes"),
    "labels": ("bytes", "label bytes"),
    "term counts": ("integers", "labels"),
    "term words": ("integers", "terms"),
    "term repeats": ("integers", "terms"),
    "term weights": ("reals", "terms"),
    "latitudes": ("reals", "places"),
    "longitudes": ("reals", "places"),
    "place labels": ("integers", "places"),
    "ids": ("bytes", "id bytes"),
    "lengths": ("integers", "trajectories"),
    "radii": ("reals", "trajectories"),
    "point places": ("integers", "points"),
    "times": ("wide integers", "points"),
    "summaries": ("bytes", None),
    "first times": ("wide integers", "trajectories"),
    "last times": ("wide integers", "trajectories"),
    "stamps": ("wide integers", "trajectories"),
    "word points": ("wide integers", "words"),
}
NAMES = list(COLUMNS)
VERSION_1_COLUMNS = 14
HAS_DIRECTORY = 16
CENSUS_BYTES = 1024
NO_TIME = -(2**63)

EARTH_RADIUS_M = 6371008.8
RADIUS_LIMITS_M = [digit * 10**power for power in range(2, 7) for digit in (1, 2, 5)]
TICKS, TICK_TOLERANCE, BOX_STEPS = 2**23, 1.5, 255


def signed(number):
    return (number + 2**63) % 2**64 - 2**63


def checksum(data, seed=0):
    return XXHASH.XXH3_64bits_withSeed(data, ctypes.c_size_t(len(data)), ctypes.c_uint64(seed))


def through_zstd(function, data, *level):
    room = ctypes.create_string_buffer(2 << 20)
    size = function(room, ctypes.c_size_t(len(room)), data, ctypes.c_size_t(len(data)), *level)
    assert size >= 0
    return room[:size]


def split_frames(page):
    """The content of each zstd frame of a page."""
    while page:
        size = ZSTD.ZSTD_findFrameCompressedSize(page, ctypes.c_size_t(len(page)))
        assert size > 0
        content = through_zstd(ZSTD.ZSTD_decompress, page[:size])
        assert len(content) == ZSTD.ZSTD_getFrameContentSize(page, ctypes.c_size_t(size))
        yield content
        page = page[size:]


def take_varints(data, count):
    """The numbers, and the bytes after them."""
    numbers, at = [], 0
    for _ in range(count):
        number = shift = 0
        while data[at] >= 0x80:
            number, shift, at = number | (data[at] & 0x7F) << shift, shift + 7, at + 1
        numbers.append(number | data[at] << shift)
        at += 1
    return numbers, data[at:]


def varints(numbers):
    data = bytearray()
    for number in numbers:
        while number >= 0x80:
            data.append(number & 0x7F | 0x80)
            number >>= 7
        data.append(number)
    return bytes(data)


def unzigzag(code):
    return (code >> 1) ^ -(code & 1)


def pieces(count, size):
    """The lengths that `count` values are cut into."""
    return [min(size, count - start) for start in range(0, count, size)]


def decode_slice(kind, data, count):
    if kind == "bytes":
        assert len(data) == count
        return data
    if kind == "integers" and data[0] >= 128:
        bits, number = data[0] - 128, int.from_bytes(data[1:], "little")
        assert 8 <= bits <= 32 and len(data) == 1 + (count * bits + 7) // 8
        return [number >> index * bits & 2**bits - 1 for index in range(count)]
    scale, (codes, rest) = data[0], take_varints(data[1:], count)
    assert rest == b""
    values, number = [], 0
    for code in codes:
        number = signed(number + unzigzag(code))
        if kind != "reals":
            values.append(number * 10**scale)
        else:
            values.append(struct.unpack("d", struct.pack("q", number))[0] if scale == 255 else number / 10**scale)
    return values


def encode_slice(kind, values):
    if kind == "bytes":
        return bytes(values)
    numbers = [struct.unpack("q", struct.pack("d", value))[0] for value in values] if kind == "reals" else values
    steps = (signed(number - before) for before, number in zip([0, *numbers], numbers, strict=False))
    return bytes([255 if kind == "reals" else 0]) + varints((step << 1 ^ step >> 63) % 2**64 for step in steps)


def texts_of(column):
    return bytes(column).decode().split("\0")[:-1]


def span_of(times):
    known = [time for time in times if time != NO_TIME]
    return min(known, default=NO_TIME), max(known, default=NO_TIME)


def unit_vector(lat, lon):
    lat, lon = math.radians(lat), math.radians(lon)
    return math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat)


def length_of(points):
    chords = (math.dist(*ends) for ends in pairwise(unit_vector(*point[1:3]) for point in points))
    return math.fsum(2 * EARTH_RADIUS_M * math.asin(min(chord / 2, 1)) for chord in chords)


def radius_of(axes):
    """`axes` has the x, the y and the z of the points' unit vectors."""
    means = [math.fsum(axis) / len(axis) for axis in axes]
    squares = math.fsum((value - mean) ** 2 for axis, mean in zip(axes, means, strict=True) for value in axis)
    return EARTH_RADIUS_M * math.sqrt(squares / len(axes[0]))


@dataclass
class Summary:
    points: int
    outline: list  # for each axis, in ticks: low, high, first point, last point
    boxes: list  # for each axis, each box's low byte and high byte

    def verify(self, axes):
        assert self.points == len(axes[0]), "a summary has the wrong number of points"
        for axis, outline, boxes in zip(axes, self.outline, self.boxes, strict=True):
            ticks = [value * TICKS for value in axis]
            exact = min(ticks), max(ticks), ticks[0], ticks[-1]
            assert all(abs(a - b) <= TICK_TOLERANCE for a, b in zip(outline, exact, strict=True)), "an outline is wrong"
            start, step = outline[0], (outline[1] - outline[0]) / BOX_STEPS
            for number, (low, high) in enumerate(boxes):
                own = ticks[self.points * number // len(boxes) : self.points * (number + 1) // len(boxes)]
                # A box is rounded outwards, so it is at most a step too large on each side.
                for margin in min(own) - (start + step * low), start + step * high - max(own):
                    assert -TICK_TOLERANCE <= margin <= step + TICK_TOLERANCE, "a box is wrong"


def decode_summaries(column, lengths, are_tails):
    rest, corner = memoryview(bytes(column)), [0, 0, 0]
    for points in lengths:
        if are_tails:
            [points], rest = take_varints(rest, 1)
        numbers, rest = take_varints(rest, 12)
        corner = [before + unzigzag(code) for before, code in zip(corner, numbers[:3], strict=True)]
        outline = []
        for axis, low in enumerate(corner):
            high = low + numbers[3 + axis]
            ends = (high - code // 2 if code % 2 else low + code // 2 for code in numbers[6 + axis :: 3])
            outline.append([low, high, *ends])
        count, boxes = min(math.ceil(points / 16), 8), []
        for _ in range(3):
            if count == 1:
                boxes.append([(0, BOX_STEPS)])
            else:
                boxes.append(list(zip(rest[:count], rest[count : 2 * count], strict=True)))
                rest = rest[2 * count :]
        yield Summary(points, outline, boxes)
    assert not rest, "bytes follow the last summary"


@dataclass
class Extent:
    """A column's line in a directory."""

    needed: int
    length: int
    page_values: int
    slice_values: int


def plain_extent(column):
    """As in version 1. Its length is left to the part's counts."""
    capacity = 2**20 if COLUMNS[column][0] == "bytes" else 2**17
    return Extent(1, 0, capacity, capacity)


@dataclass
class Part:
    id: int
    version: int
    kind: str
    dictionary_id: int
    bases: list
    counts: dict
    id_range: list
    totals: list
    directory: dict  # in the order of the pages, by a column's name, or by its number if it is unknown
    checksums: list

    def length(self, column):
        """The counts decide it where they can, so that forging a count forges the directory too."""
        if column not in COLUMNS or COLUMNS[column][1] is None:
            return self.directory[column].length
        return 0 if column == "word points" and self.kind != "ledger" else self.counts[COLUMNS[column][1]]

    def pages(self):
        """For each page, its column and its number of values."""
        for column, extent in self.directory.items():
            for count in pieces(self.length(column), extent.page_values):
                yield column, count

    def page_of(self, column):
        return self.id + [name for name, _ in self.pages()].index(column)

    def header(self):
        kind = KINDS.index(self.kind) + (HAS_DIRECTORY if self.version == 2 else 0)
        data = varints([kind, self.dictionary_id, *self.bases, *self.counts.values()])
        data += b"".join(name + b"\0" for name in self.id_range)
        if self.version == 2:
            listed = {column: extent for column, extent in self.directory.items() if self.length(column) > 0}
            data += varints([*self.totals, len(listed)])
            for column, extent in listed.items():
                number = NAMES.index(column) if column in COLUMNS else column
                data += varints([number, extent.needed, self.length(column), extent.page_values, extent.slice_values])
        return data + b"".join(struct.pack(">Q", number) for number in self.checksums)


def take_directory(data):
    """The directory, with the known columns that it leaves out, and the bytes after it."""
    [count], data = take_varints(data, 1)
    directory = {}
    for _ in range(count):
        (number, *numbers), data = take_varints(data, 5)
        extent = directory[NAMES[number] if number < len(NAMES) else number] = Extent(*numbers)
        assert number < len(NAMES) or not extent.needed, "an unknown column is needed"
        assert extent.page_values % extent.slice_values == 0
    return directory | {name: plain_extent(name) for name in NAMES if name not in directory}, data


def roll_of(checksums):
    return [len(checksums), sum(checksums) % 2**64]


def verify_descriptions(part, columns, trajectories):
    """Holds what a chunk says of its trajectories to their points, which for a tail are all the points."""
    all_axes = [list(zip(*(unit_vector(*point[1:3]) for point in points), strict=True)) for points in trajectories]
    for radius, axes in zip(columns["radii"], all_axes, strict=True):
        assert math.isclose(radius, radius_of(axes), rel_tol=1e-8, abs_tol=1e-6), "a radius is wrong"
    if part.version == 1:
        return
    summaries = decode_summaries(columns["summaries"], columns["lengths"], part.kind == "tail")
    for summary, axes in zip(summaries, all_axes, strict=True):
        summary.verify(axes)
    spans = [span_of(point[0] for point in points) for points in trajectories]
    assert list(zip(columns["first times"], columns["last times"], strict=True)) == spans, "a span is wrong"
    sizes = Counter(bisect_right(RADIUS_LIMITS_M, radius) for radius in columns["radii"])
    totals = [time % 2**64 for time in span_of(time for span in spans for time in span)]
    assert part.totals == totals + [sizes[size] for size in range(len(RADIUS_LIMITS_M) + 1)], "the totals are wrong"


class Database:
    def __init__(self, path):
        with closing(sqlite3.connect(path)) as sql:
            [(application, self.version)] = sql.execute("SELECT * FROM pragma_application_id, pragma_user_version")
            assert application == 0x74726A64 and self.version in (1, 2)
            [manifest] = sql.execute("SELECT id, checksum, data FROM trajdb_manifest")
            headers = sql.execute("SELECT id, checksum, data FROM trajdb_part ORDER BY id").fetchall()
            self.frames = dict(sql.execute("SELECT id, data FROM trajdb_page"))
        assert all(signed(checksum(data, row)) == written for row, written, data in [manifest, *headers])
        self.path = path
        self.parts = [self.read_header(row, data) for row, _, data in headers]
        self.manifest, rest = take_varints(manifest[2], 5)
        self.census = rest[:CENSUS_BYTES]
        self.defaults_bytes = take_varints(rest[CENSUS_BYTES:], 2)[1] if self.version == 2 else b""
        assert len(self.census) == CENSUS_BYTES and manifest[2] == self.manifest_for(headers)
        for part in self.parts:
            assert part.version == self.version or (part.version == 1 and part.kind in DICTIONARY)
            assert part.dictionary_id == (0 if part.kind == "ledger" else self.manifest[1])
            assert part.id + len(part.checksums) <= self.manifest[0]

    @staticmethod
    def read_header(row, data):
        (first, dictionary_id, *numbers), rest = take_varints(data, 15)
        version, kind = (2, KINDS[first - HAS_DIRECTORY]) if first >= HAS_DIRECTORY else (1, KINDS[:5][first])
        *id_range, rest = rest.split(b"\0", 2)
        totals, directory = [], {name: plain_extent(name) for name in NAMES[:VERSION_1_COLUMNS]}
        if version == 2:
            totals, rest = take_varints(rest, 18 if kind in CHUNKS else 0)
            directory, rest = take_directory(rest)
        checksums = [number for (number,) in struct.iter_unpack(">Q", rest)]
        counts = dict(zip(COUNTS, numbers[3:], strict=True))
        part = Part(row, version, kind, dictionary_id, numbers[:3], counts, id_range, totals, directory, checksums)
        assert version == 1 or all(extent.length == part.length(column) for column, extent in directory.items())
        return part

    def manifest_for(self, headers):
        """The manifest's data, given a row of trajdb_part for each part."""
        checksums = [written for _, written, _ in headers]
        data = varints([*self.manifest[:2], *roll_of(checksums), self.manifest[4]]) + self.census
        tails = [written for part, written in zip(self.parts, checksums, strict=True) if part.kind == "tail"]
        return data + (varints(roll_of(tails)) if self.version == 2 else b"") + self.defaults_bytes

    def defaults(self):
        """The defaults that are stored."""
        codes, measure = take_varints(self.defaults_bytes or bytes(3), 3)
        numbers = zip(["alpha", "max_dist_m", "eps_m"], codes, strict=True)
        found = {name: struct.unpack("<d", struct.pack("<Q", code - 1))[0] for name, code in numbers if code}
        return found | ({"measure": bytes(measure).decode()} if measure else {})

    def of_kind(self, *kinds):
        return [part for part in self.parts if part.kind in kinds]

    def columns(self, part):
        """The values of each known column."""
        columns = {name: [] for name in COLUMNS}
        for index, ((name, count), expected) in enumerate(zip(part.pages(), part.checksums, strict=True)):
            page = self.frames[part.id + index]
            assert checksum(page) == expected
            if name in COLUMNS:
                lengths = pieces(count, part.directory[name].slice_values)
                for content, length in zip(split_frames(page), lengths, strict=True):
                    columns[name] += decode_slice(COLUMNS[name][0], content, length)
        return columns

    def word_points(self):
        """For each word, the number of points that have it, as the ledgers say."""
        sums = Counter()
        for ledger in self.of_kind("ledger"):
            columns = self.columns(ledger)
            words = texts_of(columns["words"])
            assert all(a < b for a, b in pairwise(words))
            sums.update(dict(zip(words, columns["word points"], strict=True)))
        return {word: points for word, points in sums.items() if points != 0}

    def stamps(self):
        """By id."""
        found = {}
        for part in self.of_kind("chunk", "loose") + self.of_kind("tail"):
            columns = self.columns(part)
            found.update(zip(texts_of(columns["ids"]), columns["stamps"], strict=True))
        return found

    @staticmethod
    def entries(part, columns, dictionary):
        """The words, labels and places that the part's numbers stand for."""
        assert all(base <= len(entries) for entries, base in zip(dictionary, part.bases, strict=True))
        words, labels, places = (entries[:base] for entries, base in zip(dictionary, part.bases, strict=True))
        words += texts_of(columns["words"])
        cells = texts_of(columns["labels"])
        terms = zip(columns["term words"], columns["term repeats"], columns["term weights"], strict=True)
        for number, count in enumerate(columns["term counts"]):
            own = {words[word]: tuple(amounts) for word, *amounts in islice(terms, count)}
            labels.append((*cells[2 * number : 2 * number + 2], own))
        for lat, lon, label in zip(columns["latitudes"], columns["longitudes"], columns["place labels"], strict=True):
            places.append((lat, lon, *labels[label]))
        return words, labels, places

    def trajectories(self):
        """By id, each point as (time, lat, lon, keywords, text, {word: (repeats, weight)}).

        It asserts that the stored radii, summaries, spans, totals and counts of words agree with the points.
        """
        dictionary, found, with_tails = [[], [], []], {}, set()
        for number, kind in enumerate(DICTIONARY):
            for part in self.of_kind(kind):
                assert part.bases[number] == len(dictionary[number])
                dictionary[number] = self.entries(part, self.columns(part), dictionary)[number]
        for part in self.of_kind("chunk", "loose") + self.of_kind("tail"):
            columns = self.columns(part)
            ids, places = texts_of(columns["ids"]), self.entries(part, columns, dictionary)[2]
            assert all(a < b for a, b in pairwise(ids)) and [ids[0].encode(), ids[-1].encode()] == part.id_range
            assert sum(columns["lengths"]) == part.counts["points"]
            if part.kind == "tail":
                assert found.keys() >= set(ids) and with_tails.isdisjoint(ids)
                with_tails.update(ids)
            else:
                assert found.keys().isdisjoint(ids)
            points = zip(columns["times"], columns["point places"], strict=True)
            for name, length in zip(ids, columns["lengths"], strict=True):
                found.setdefault(name, []).extend((time, *places[place]) for time, place in islice(points, length))
            verify_descriptions(part, columns, [found[name] for name in ids])
        if self.version == 2:
            counted = Counter(word for points in found.values() for point in points for word in point[-1])
            assert self.word_points() == dict(counted), "the ledgers are wrong"
        return found

    def forge_column(self, part, column, values):
        """Replaces the values of a column, which must keep its number of pages."""
        extent, rest = part.directory[column], iter(values)
        extent.length = len(values)
        for page, count in enumerate(pieces(len(values), extent.page_values), part.page_of(column)):
            slices = (list(islice(rest, length)) for length in pieces(count, extent.slice_values))
            contents = (encode_slice(COLUMNS[column][0], own) for own in slices)
            self.frames[page] = b"".join(through_zstd(ZSTD.ZSTD_compress, content, 1) for content in contents)
            part.checksums[page - part.id] = checksum(self.frames[page])

    def forge_unknown_column(self, part, number, pages, needed=False):
        """Puts a column of one value a page before the part's others. The part moves to new ids."""
        pages = [*pages, *(self.frames.pop(part.id + index) for index in range(len(part.checksums)))]
        part.directory = {number: Extent(int(needed), len(pages) - len(part.checksums), 1, 1)} | part.directory
        part.id, part.checksums = self.manifest[0], [checksum(page) for page in pages]
        self.frames.update(enumerate(pages, part.id))
        self.manifest[0] += len(pages)

    def save(self):
        headers = [(part.id, signed(checksum(part.header(), part.id)), part.header()) for part in self.parts]
        data = self.manifest_for(headers)
        with closing(sqlite3.connect(self.path)) as sql, sql:
            sql.execute("DELETE FROM trajdb_page")
            sql.execute("DELETE FROM trajdb_part")
            sql.executemany("INSERT INTO trajdb_page VALUES (?, ?)", self.frames.items())
            sql.executemany("INSERT INTO trajdb_part VALUES (?, ?, ?)", headers)
            sql.execute("REPLACE INTO trajdb_manifest VALUES (1, ?, ?)", (signed(checksum(data, 1)), data))
