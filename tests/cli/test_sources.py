"""Packed files, encodings, folders and standard input."""

import gzip
import subprocess

import pytest

TABLE = "id,lat,lon,text\n" + "".join(f"t{n % 7},{n / 1000},2,Café {n * n}\n" for n in range(30000))
TRACK = '<gpx><trk><trkseg><trkpt lat="1" lon="2"/></trkseg></trk></gpx>'


def zstd(content):
    return subprocess.run(["zstd", "-c"], input=content, capture_output=True, check=True).stdout


PACKERS = {"gz": gzip.compress, "zst": zstd}


@pytest.mark.parametrize("kind", PACKERS)
def test_packed_files_in_one_piece_or_several(trajdb, kind):
    expected, content, pack = trajdb.stored(TABLE), TABLE.encode(), PACKERS[kind]
    for packed in (pack(content), pack(content[:1001]) + pack(b"") + pack(content[1001:])):
        trajdb.database.unlink()
        trajdb.ingest(packed, name=f"in.csv.{kind}")
        assert trajdb.rows("export") == expected


@pytest.mark.parametrize("kind", PACKERS)
def test_a_cut_or_corrupt_packed_file(trajdb, kind):
    whole = PACKERS[kind](TABLE.encode())
    name = f"in.csv.{kind}"
    for cut in (whole[:6], whole[: len(whole) // 2], whole[:-1], whole + whole[:1]):
        assert f"{name}: the compressed data is cut short" in trajdb.error(
            "ingest", trajdb.write(name, cut), "--skip-bad"
        )
    flipped = whole[:-2] + bytes([whole[-2] ^ 1]) + whole[-1:]
    for corrupt in (flipped, whole + b"XX" + whole[2:]):
        assert "data is corrupt" in trajdb.error("ingest", trajdb.write(name, corrupt), "--skip-bad")


def test_standard_input_of_any_format(trajdb):
    process = trajdb.start("ingest", "-")
    process.communicate(gzip.compress(TRACK.encode()))
    trajdb.run(
        "ingest",
        "-",
        stdin='{"type": "Feature", "id": "j", "geometry": {"type": "LineString", "coordinates": [[2, 1]]}}',
    )
    assert [row[0] for row in trajdb.rows("export")] == ["j", "stdin"]


@pytest.mark.parametrize("encoding", ["windows-1252", "latin1", "utf-16", "utf-16be", "gb18030"])
def test_encodings(trajdb, encoding):
    expected = trajdb.stored(TABLE)
    assert trajdb.stored(gzip.compress(TABLE.encode(encoding)), "--encoding", encoding) == expected


def test_bytes_that_do_not_fit_the_encoding(trajdb):
    content = b"lat,lon,text\n1,2,\xe9\n1,2,\x81\n"
    assert "in.csv:2: byte 0xE9 is not UTF-8; name the file's encoding, as in --encoding" in trajdb.refusal(content)
    assert "in.csv:3: the text is not valid windows-1252" in trajdb.refusal(content, "--encoding", "windows-1252")
    assert "in.csv:2: " in trajdb.refusal("lat,lon\n1,23".encode("utf-16")[:-1], "--encoding", "utf-16")
    assert "no encoding is named 'ansi'" in trajdb.error("ingest", "in.csv", "--encoding", "ansi", status=2)
    assert "marked as UTF-8" in trajdb.refusal("\ufeffid,lat,lon\na,1,2\n", "--encoding", "latin1")


def make_folder(trajdb, files):
    for name, content in files.items():
        (trajdb.folder / name).parent.mkdir(parents=True, exist_ok=True)
        trajdb.write(name, content)


@pytest.mark.parametrize("given", ["data", "data/", "./data//"])
def test_a_folder(trajdb, given):
    passed_over = {
        "data/photo.jpg": b"\xff\xd8",
        "data/ann/labels.txt": "Start Time\tMode\n2008\twalk\n",
        "data/ann/._ride.gpx": b"\0\5",
        "data/empty.gpx": "<gpx/>",
        "data/settings.json": "// not even JSON",
        "data/none.csv": "",
        "data/package.json": '{"name": "x"}',
    }
    read = {
        "data/ann/ride.gpx": TRACK,
        "data/bob/ride.v2.gpx.gz": gzip.compress(TRACK.encode()),
        "data/t.csv": "id,lat,lon\nt1,1,2\n",
    }
    make_folder(trajdb, read | passed_over)
    (trajdb.folder / "data/bob/loop").symlink_to("..")
    notes = trajdb.run("ingest", given)[1]
    assert [row[0] for row in trajdb.rows("export")] == ["ann/ride", "bob/ride.v2", "t1"]
    skipped = [line for line in notes.splitlines() if line.startswith("skipped")]
    assert all(any(name.removeprefix("data") in line for line in skipped) for name in passed_over)
    assert "skipped 8 files" in skipped


def test_a_damaged_file_in_a_folder_is_not_passed_over(trajdb):
    make_folder(trajdb, {"data/a.gpx": TRACK, "data/b.gpx": TRACK[:-9]})
    assert "data/b.gpx:1: the GPX is cut short" in trajdb.error("ingest", "data")


def test_two_files_with_one_name(trajdb):
    make_folder(trajdb, {"a/ride.gpx": TRACK, "b/ride.csv": "lat,lon\n1,2\n"})
    assert "already the trajectory 'ride'" in trajdb.error("ingest", "a", "b", "--skip-bad")
    assert "has no points" in trajdb.error("ingest", trajdb.write("c.gpx", "<gpx/>"))
