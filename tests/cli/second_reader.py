"""A reader of the database file made from docs/format.md alone, which can also forge valid checksums."""

import ctypes
import sqlite3
import struct
from contextlib import closing
from dataclasses import dataclass

XXHASH, ZSTD = ctypes.CDLL("libxxhash.so.0"), ctypes.CDLL("libzstd.so.1")
XXHASH.XXH3_64bits_withSeed.restype = ctypes.c_uint64
ZSTD.ZSTD_decompress.restype = ZSTD.ZSTD_compress.restype = ctypes.c_ssize_t

KINDS = ["words", "labels", "places", "chunk", "loose"]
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
    "times": ("times", "points"),
}
NO_TIME = -(2**63)


def signed(number):
    return (number + 2**63) % 2**64 - 2**63


def checksum(data, seed=0):
    return XXHASH.XXH3_64bits_withSeed(data, ctypes.c_size_t(len(data)), ctypes.c_uint64(seed))


def through_zstd(function, data, *level):
    room = ctypes.create_string_buffer(2 << 20)
    size = function(room, ctypes.c_size_t(len(room)), data, ctypes.c_size_t(len(data)), *level)
    assert size >= 0
    return room[:size]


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


def decode_page(kind, data, count):
    if kind == "bytes":
        return data
    scale, (codes, rest) = data[0], take_varints(data[1:], count)
    assert rest == b""
    values, number = [], 0
    for code in codes:
        number = signed(number + ((code >> 1) ^ -(code & 1)))
        if kind != "reals":
            values.append(number * 10**scale)
        else:
            values.append(struct.unpack("d", struct.pack("q", number))[0] if scale == 255 else number / 10**scale)
    return values


def encode_page(kind, values):
    if kind == "bytes":
        return bytes(values)
    numbers = [struct.unpack("q", struct.pack("d", value))[0] for value in values] if kind == "reals" else values
    steps = (signed(number - before) for before, number in zip([0, *numbers], numbers, strict=False))
    return bytes([255 if kind == "reals" else 0]) + varints((step << 1 ^ step >> 63) % 2**64 for step in steps)


@dataclass
class Part:
    id: int
    kind: str
    dictionary_id: int
    bases: list
    counts: dict
    id_range: list
    checksums: list

    def pages(self):
        """For each page, its column and its number of values."""
        for column, (kind, count) in COLUMNS.items():
            capacity = 2**20 if kind == "bytes" else 2**17
            for start in range(0, self.counts[count], capacity):
                yield column, min(capacity, self.counts[count] - start)

    def page_of(self, column):
        return self.id + [name for name, _ in self.pages()].index(column)


class Database:
    def __init__(self, path):
        with closing(sqlite3.connect(path)) as sql:
            assert sql.execute("SELECT * FROM pragma_application_id, pragma_user_version").fetchone() == (0x74726A64, 1)
            [manifest] = sql.execute("SELECT id, checksum, data FROM trajdb_manifest")
            headers = sql.execute("SELECT id, checksum, data FROM trajdb_part").fetchall()
            self.frames = dict(sql.execute("SELECT id, data FROM trajdb_page"))
        assert all(signed(checksum(data, row)) == written for row, written, data in [manifest, *headers])
        self.path = path
        self.manifest, self.census = take_varints(manifest[2], 5)
        assert self.manifest[2:4] == [len(headers), sum(written for _, written, _ in headers) % 2**64]
        self.parts = [self.read_header(row, data) for row, _, data in headers]

    @staticmethod
    def read_header(row, data):
        (kind, dictionary_id, *numbers), rest = take_varints(data, 15)
        *id_range, rest = rest.split(b"\0", 2)
        checksums = [number for (number,) in struct.iter_unpack(">Q", rest)]
        counts = dict(zip(COUNTS, numbers[3:], strict=True))
        return Part(row, KINDS[kind], dictionary_id, numbers[:3], counts, id_range, checksums)

    def of_kind(self, *kinds):
        return [part for part in self.parts if part.kind in kinds]

    def columns(self, part):
        columns = {name: [] for name in COLUMNS}
        for index, ((name, count), expected) in enumerate(zip(part.pages(), part.checksums, strict=True)):
            frame = self.frames[part.id + index]
            assert checksum(frame) == expected
            columns[name] += decode_page(COLUMNS[name][0], through_zstd(ZSTD.ZSTD_decompress, frame), count)
        return columns

    def trajectories(self):
        """By id, each point as (time, lat, lon, keywords, text, {word: (repeats, weight)})."""
        dictionary, found = ([], [], []), {}
        for part in sorted(self.parts, key=lambda part: (KINDS.index(part.kind), part.id)):
            columns = self.columns(part)
            texts = {name: bytes(columns[name]).decode().split("\0")[:-1] for name in ("words", "labels", "ids")}
            words, labels, places = (entries[:base] for entries, base in zip(dictionary, part.bases, strict=True))
            words += texts["words"]
            terms = zip(columns["term words"], columns["term repeats"], columns["term weights"], strict=True)
            for number, count in enumerate(columns["term counts"]):
                own = {words[word]: tuple(amounts) for word, *amounts in (next(terms) for _ in range(count))}
                labels.append((*texts["labels"][2 * number : 2 * number + 2], own))
            for lat, lon, label in zip(
                columns["latitudes"], columns["longitudes"], columns["place labels"], strict=True
            ):
                places.append((lat, lon, *labels[label]))
            points = zip(columns["times"], columns["point places"], strict=True)
            for name, length in zip(texts["ids"], columns["lengths"], strict=True):
                found[name] = [(time, *places[place]) for time, place in (next(points) for _ in range(length))]
            if part.kind in KINDS[:3]:
                dictionary[KINDS.index(part.kind)][:] = (words, labels, places)[KINDS.index(part.kind)]
        return found

    def forge_column(self, part, column, values):
        """For a column of one page."""
        page = part.page_of(column)
        self.frames[page] = through_zstd(ZSTD.ZSTD_compress, encode_page(COLUMNS[column][0], values), 1)
        part.checksums[page - part.id] = checksum(self.frames[page])

    def save(self):
        headers = []
        for part in self.parts:
            data = varints([KINDS.index(part.kind), part.dictionary_id, *part.bases, *part.counts.values()])
            data += b"\0".join([*part.id_range, b"".join(struct.pack(">Q", number) for number in part.checksums)])
            headers.append((part.id, signed(checksum(data, part.id)), data))
        self.manifest[2:4] = [len(headers), sum(written for _, written, _ in headers) % 2**64]
        data = varints(self.manifest) + self.census
        with closing(sqlite3.connect(self.path)) as sql, sql:
            sql.executemany("REPLACE INTO trajdb_page VALUES (?, ?)", self.frames.items())
            sql.executemany("REPLACE INTO trajdb_part VALUES (?, ?, ?)", headers)
            sql.execute("REPLACE INTO trajdb_manifest VALUES (1, ?, ?)", (signed(checksum(data, 1)), data))
