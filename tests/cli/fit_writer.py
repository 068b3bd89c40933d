"""Writes FIT files, with the parts of the protocol that devices use."""

import struct

EPOCH = 631065600
NO_FIX = 0x7FFFFFFF
LAT, LON, TIME, HEART_RATE = (0, 4, 0x85), (1, 4, 0x85), (253, 4, 0x86), (3, 1, 2)
FILE_ID, LAP, RECORD = 0, 19, 20


def checksum(data):
    crc = 0
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0xA001 * (crc & 1)
    return struct.pack("<H", crc)


def definition(local, message, fields, order="<", developers=()):
    start = struct.pack(f"{order}BBBHB", 0x40 | 0x20 * bool(developers) | local, 0, order == ">", message, len(fields))
    own = bytes([len(developers), *sum(developers, ())]) if developers else b""
    return start + bytes(sum(fields, ())) + own


def semicircles(degrees):
    return round(degrees * 2**31 / 180)


def fit_file(records, header_size=14, stated_size=None):
    header = struct.pack(
        "<BBHI4s", header_size, 0x20, 2100, len(records) if stated_size is None else stated_size, b".FIT"
    )
    whole = header + (checksum(header) if header_size == 14 else b"") + records
    return whole + checksum(whole)


def records_of(points, order="<"):
    """Each point is (Unix time, lat, lon)."""
    messages = (
        struct.pack(f"{order}BIBii", 2, time - EPOCH, 120, semicircles(lat), semicircles(lon))
        for time, lat, lon in points
    )
    start = definition(0, FILE_ID, [(0, 1, 0)]) + bytes([0, 4])
    return start + definition(2, RECORD, [TIME, HEART_RATE, LAT, LON], order) + b"".join(messages)
