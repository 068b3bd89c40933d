"""Faults that users of other tools have reported, and the round trip through export."""

import csv
import io
import random

import pytest

HEADER = "id,time,lat,lon,keywords\n"

# The rows, and what is stored of their ids, times, positions and keywords.
READ = {
    "summer time": (
        "a,2023-03-26T03:10+02:00,2,0,\na,2023-03-26T01:50+01:00,1,0,\n",
        "a,2023-03-26T00:50:00Z,1,0,\na,2023-03-26T01:10:00Z,2,0,",
    ),
    "newest first": (
        "a,2020-01-02,2,0,\na,2020-01-01,1,0,\n",
        "a,2020-01-01T00:00:00Z,1,0,\na,2020-01-02T00:00:00Z,2,0,",
    ),
    "interleaved": ("b,,1,0,\na,,2,0,\nb,,3,0,\n", "a,,2,0,\nb,,1,0,\nb,,3,0,"),
    "a shared time": (
        "a,2020-01-01,1,0,\nb,2020-01-01,1,0,\n",
        "a,2020-01-01T00:00:00Z,1,0,\nb,2020-01-01T00:00:00Z,1,0,",
    ),
    "a repeated time": (
        "a,2020-01-01,2,0,\na,2020-01-01,1,0,\n",
        "a,2020-01-01T00:00:00Z,2,0,\na,2020-01-01T00:00:00Z,1,0,",
    ),
    "one point": ("a,,1,2,\n", "a,,1,2,"),
    "longitudes to 360": ("a,,1,359.5,\na,,1,200.1,\na,,1,180,\n", "a,,1,-0.5,\na,,1,-159.9,\na,,1,180,"),
    "no fix from AIS": ("a,,91,181,\na,,1,2,\n", "a,,1,2,"),
    "nan twice": ("a,,1,2,\na,,nan,NaN,\n", "a,,1,2,"),
    "a quoted line break": ('a,,1,2,"x\ny"\n', "a,,1,2,x\ny"),
    "a map of keywords": ('a,,1,2,"{""x y"": 0.5}"\n', 'a,,1,2,{"x y": 0.5}'),
}


@pytest.mark.parametrize("case", READ)
def test_it_is_read_rightly(trajdb, case):
    rows, expected = READ[case]
    assert "\n".join(",".join(row[:5]) for row in trajdb.stored(HEADER + rows)) == expected


REFUSED = {
    "swapped": (
        "a,,116.3,39.9,\n",
        "in.csv:2: latitude 116.3 is out of range; are lat and lon swapped? (--lat, --lon)",
    ),
    "projected": ("a,,4507000,583000,\n", "projected metres"),
    "nan once": ("a,,nan,2,\n", "in.csv:2: column 'lat': 'nan' is not a number"),
    "inf": ("a,,inf,inf,\n", "in.csv:2: column 'lat': 'inf' is not a number"),
    "an unclosed quote": ('a,,1,2,"x\nb,,1,2,\n', "in.csv:2: a quote opens here and is never closed"),
    "a short row after a line break": ('a,,1,2,"x\ny"\nb,,1\n', "in.csv:4: the row has 3 cells, but the header has 5"),
    "minutes of the day": ("a,1439,1,2,\na,5,1,2,\n", "may be minutes of the day"),
    "a decimal comma in a weight": ('a,,1,2,"cafe:0,8"\n', "in.csv:2: keywords 'cafe:0,8' have a bare number"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_the_message_names_the_cause(trajdb, case):
    rows, cause = REFUSED[case]
    assert cause in trajdb.refusal(HEADER + rows)


def test_a_track_across_the_180th_meridian_is_short(trajdb):
    trajdb.ingest(HEADER + "east,,0,179.999,\nwest,,0,-179.999,\nboth,,0,179.999,\nboth,,0,180.001,\n")
    assert trajdb.json("info")["max_dist_m"] == 100
    assert float(trajdb.rows("topk", "--query", "east", "--max-dist", "1km")[1][3]) == pytest.approx(
        2 - 2 * 0.22239, abs=1e-5
    )


@pytest.mark.parametrize("threads", [1, 2])
def test_the_first_bad_row_is_named_whoever_finds_it(trajdb, threads):
    good = "a,,1,2,\n" * 5000
    content = f"{HEADER}{good}b,,1,2,x:-1\nb,,x,2,\n{good}b,,1,2,y:-1\n"
    assert "in.csv:5002: the weight -1" in trajdb.refusal(content, "--threads", threads)
    notes = trajdb.ingest(content, "--skip-bad", "--threads", threads)
    assert "first bad row was in.csv:5002" in notes and "skipped 3 rows" in notes and "10000 points" in notes


def test_a_place_that_comes_again_after_many_others(trajdb):
    rows = [f"a,,{n / 4096},1,\n" for n in range(120000)]
    assert [float(row[2]) * 4096 for row in trajdb.stored(HEADER + "".join(rows + rows[:9]))] == [
        *range(120000),
        *range(9),
    ]


def awkward_text(rng):
    pieces = [
        "a",
        "É",
        "東京",
        " ",
        ",",
        ";",
        "|",
        "\t",
        '"',
        "'",
        "=",
        "+",
        "-",
        "@",
        "\n",
        "\r\n",
        "#",
        "NA",
        "😀",
        "x" * 120,
    ]
    return "".join(rng.choices(pieces, k=rng.randrange(5)))


@pytest.mark.parametrize("seed", range(8))
def test_an_export_ingests_again_to_the_same_database(trajdb, seed):
    rng = random.Random(seed)
    ids = [awkward_text(rng) + "z" for _ in range(12)]
    labels = [(awkward_text(rng), awkward_text(rng)) for _ in range(20)]
    rows = []
    for _ in range(300):
        name = rng.choice(ids)
        time = "" if name == ids[0] and rng.random() < 0.3 else f"{rng.uniform(-6e10, 9e10):.{rng.randrange(7)}f}"
        position = (round(rng.uniform(-limit, limit), rng.choice([0, 5, 17])) for limit in (90, 360))
        rows.append([name, time, *position, *rng.choice(labels)])
    content = io.StringIO()
    csv.writer(content, quoting=csv.QUOTE_ALL).writerows([["id", "time", "lat", "lon", "keywords", "text"], *rows])
    trajdb.ingest(content.getvalue())
    exported = trajdb.run("export")[0]
    assert sorted(float(row[2]) for row in trajdb.rows("export")) == sorted(row[2] for row in rows)

    assert "added 0 trajectories" in trajdb.ingest(exported)
    trajdb.run("ingest", "in.csv", "--db", "again.db")
    for command in (["export"], ["info"], ["topk", "--all"]):
        assert trajdb.run(*command, "--db", "again.db")[0] == trajdb.run(*command)[0]
