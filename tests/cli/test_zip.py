"""Zip archives and KMZ."""

import gzip
import io
import zipfile

import pytest
from fit_writer import fit_file, records_of

CSV = "id,lat,lon\nship,1,2\nship,3,4\n"
GPX = "<gpx><trk><trkseg><trkpt lat='5' lon='6'/></trkseg></trk></gpx>"
KML = "<kml><Placemark><LineString><coordinates>8,7</coordinates></LineString></Placemark></kml>"


def archive(files, method=zipfile.ZIP_DEFLATED, zip64=False):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as writer:
        for name, content in files.items():
            with writer.open(name, "w", force_zip64=zip64) as file:
                file.write(content if isinstance(content, bytes) else content.encode())
    return packed.getvalue()


EXPORT = {
    "z/ships.csv": CSV,
    "a/ride.gpx": GPX,
    "a/run.fit.gz": gzip.compress(fit_file(records_of([(1700000000, 45, 45)]))),
    "a/walk.kmz": archive({"doc.kml": KML, "files/notes.csv": CSV}),
    "activities.csv": "name,distance\nride,5\n",
    "photo.jpg": b"\xff\xd8",
    "__MACOSX/a/._ride.gpx": b"\0\5",
    "Tölz/ü.gpx": GPX,
}


def points(trajdb, *options):
    return [(row[0], row[2]) for row in trajdb.rows("export", *options)]


@pytest.mark.parametrize("options", [{}, {"method": zipfile.ZIP_STORED}, {"zip64": True}], ids=str)
def test_an_archive_gives_what_its_folder_does(trajdb, options):
    notes = trajdb.ingest(archive(EXPORT, **options), name="export.zip")
    assert "skipped export.zip/photo.jpg: its kind is not known" in notes and "skipped 3 files" in notes
    zipfile.ZipFile(trajdb.folder / "export.zip").extractall(trajdb.folder / "out")
    trajdb.run("ingest", "out", "--db=out.db")
    expected = [("Tölz/ü", "5"), ("a/ride", "5"), ("a/run", "45"), ("a/walk", "7"), ("ship", "1"), ("ship", "3")]
    assert points(trajdb) == points(trajdb, "--db=out.db") == expected


def test_an_archive_may_be_piped_packed_or_within_another(trajdb):
    inner = archive({"ride.gpx": GPX})
    process = trajdb.start("ingest", "-")
    process.communicate(inner)
    trajdb.ingest(gzip.compress(archive({"x.gpx": GPX})), name="a.zip.gz")
    trajdb.ingest(archive({"2024\\may.zip": inner}), name="b.zip")
    assert [name for name, _ in points(trajdb)] == ["2024/may/ride", "ride", "x"]


def test_a_folders_archives_are_read_unless_they_lie_unpacked_or_converted(trajdb):
    (trajdb.folder / "in/tue").mkdir(parents=True)
    for day in ["mon", "tue", "wed"]:
        trajdb.write(f"in/{day}.zip", archive({f"{day}.csv": CSV.replace("ship", day)}))
    trajdb.write("in/mon.csv", CSV.replace("ship", "mon"))
    trajdb.write("in/tue/tue.csv", CSV.replace("ship", "tue"))
    trajdb.write("in/book.zip", archive({"[Content_Types].xml": "<Types/>"}))
    trajdb.write("in/walk.kml", KML)
    trajdb.write("in/walk.gpx", GPX)
    notes = trajdb.run("ingest", "in")[1]
    assert [row[:2] for row in trajdb.rows("list")] == [["mon", "2"], ["tue", "2"], ["walk", "1"], ["wed", "2"]]
    assert notes.count("it lies unpacked") == 2 and "skipped in/walk.kml: it lies converted" in notes


def test_a_bad_row_names_its_file_and_the_output_cannot_replace_the_archive(trajdb):
    assert "a.zip/x/b.csv:3: " in trajdb.error(
        "ingest", trajdb.write("a.zip", archive({"x/b.csv": CSV.replace("3", "x")}))
    )
    trajdb.ingest(archive({"b.csv": CSV}), name="a.zip")
    trajdb.error("topk", "--query-file=a.zip", "--format=csv", "-o", "a.zip", status=2)
    assert zipfile.is_zipfile(trajdb.folder / "a.zip")


STORED = archive({"a.csv": CSV, "b.csv": CSV}, zipfile.ZIP_STORED)
FLAGS = STORED.index(b"PK\1\2") + 8
BLANK = b"\n" * (70 << 20)
BAD = {
    "a changed digit": (STORED.replace(b"3,4", b"3,5"), "a.zip/a.csv: the zip data does not match its checksum"),
    "a changed header": (STORED.replace(b"lat", b"xxx", 1), "does not match its checksum"),
    "cut": (STORED[:-30], "corrupt or cut short"),
    "encrypted": (STORED[:FLAGS] + b"\1" + STORED[FLAGS + 1 :], "a.csv is encrypted"),
    "lzma": (archive({"a.csv": CSV}, zipfile.ZIP_LZMA), "other than deflate"),
    "empty": (archive({}), "has no points"),
    "a workbook": (archive({"[Content_Types].xml": "<Types/>"}), "save a spreadsheet as CSV"),
    "too large": (archive({"a.csv": BLANK}), "limit of 200 times its size"),
    "packed twice": (archive({"a.csv.gz": gzip.compress(CSV.encode() + BLANK, 1)}), "limit of 200 times its size"),
    "too deep": (archive({"b.zip": archive({"c.zip": archive({"d.zip": STORED})})}), "limit of 3 archives"),
}


@pytest.mark.parametrize("kind", BAD)
def test_a_damaged_or_oversized_archive_changes_nothing(trajdb, kind):
    content, cause = BAD[kind]
    trajdb.ingest(CSV.replace("ship", "other"))
    assert cause in trajdb.error("ingest", trajdb.write("a.zip", content), "--skip-bad")
