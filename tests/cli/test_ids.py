"""Which points belong together, and in what order, where a file does not say so in the usual way."""

import json

import pytest


def tracks(trajdb, content, *options):
    found = {}
    for row in trajdb.stored(content, *options):
        found.setdefault(row[0], []).append(int(row[2]))
    return found


def two_movers(name):
    return f"{name},time,lat,lon\n" + "".join(f"{'ab'[n % 2]},{1700000000 + n // 2},{n},1\n" for n in range(6))


BOTH = {"a": [0, 2, 4], "b": [1, 3, 5]}


@pytest.mark.parametrize("name", ["uid", "individual_id", "animal_id", "individual.local.identifier", "shape_id"])
def test_more_names_of_ids(trajdb, name):
    assert tracks(trajdb, two_movers(name)) == BOTH


@pytest.mark.parametrize("name", ["collar_id", "BirdID", "whaleid", "ID_animal", "callsign", "bus_no", "Vessel Name"])
def test_an_ignored_column_that_looks_like_an_id_is_asked_about(trajdb, name):
    assert f"'{name}' looks like one and has 2 repeated values" in trajdb.refusal(two_movers(name), "--skip-bad")
    assert tracks(trajdb, two_movers(name), "--id", name) == BOTH
    assert tracks(trajdb, two_movers(name), "--id", "none") == {"in": [*range(6)]}


@pytest.mark.parametrize("name", ["venue_id", "segment_id", "valid", "height-above-ellipsoid", "mode"])
def test_columns_that_do_not(trajdb, name):
    assert tracks(trajdb, two_movers(name)) == {"in": [*range(6)]}


def test_an_id_like_column_that_is_constant_or_never_repeats(trajdb):
    assert list(tracks(trajdb, "logger_id,fix_id,lat,lon\n" + "".join(f"7,{n},{n},1\n" for n in range(9)))) == ["in"]


def test_the_second_mover_may_come_late(trajdb):
    assert "'tag_id' looks like one" in trajdb.refusal("tag_id,lat,lon\n" + "7,1,2\n" * 5000 + "8,1,2\n")


def test_an_id_that_only_numbers_the_rows(trajdb):
    rows = "".join(f"{n},{'ab'[n % 2]},{n},1\n" for n in range(6))
    assert "'id' differs in every row, while 'uid' looks like an id" in trajdb.refusal("id,uid,lat,lon\n" + rows)
    assert "'uid' differs in every row" in trajdb.refusal("uid,note,lat,lon\n" + rows)
    assert len(tracks(trajdb, "id,note,lat,lon\n" + rows)) == 6


def test_an_id_column_that_is_always_empty(trajdb):
    assert tracks(trajdb, "trip_id,user,lat,lon\n,u,1,1\nNA,u,2,1\n") == {"u": [1, 2]}
    assert tracks(trajdb, "track_id,lat,lon\n,1,1\n,2,1\n") == {"in": [1, 2]}
    assert "empty in the first rows" in trajdb.refusal(
        "track_id,lat,lon,x\n" + f",1,1,{'x' * 999}\n" * 4500 + "a,1,1,\n"
    )


def features(*items):
    return json.dumps({"features": [{"type": "Feature", **item} for item in items]})


def point(lat, **properties):
    return {"properties": properties, "geometry": {"type": "Point", "coordinates": [1, lat]}}


def line(own_id, **properties):
    return {"id": own_id, "properties": properties, "geometry": {"type": "LineString", "coordinates": [[1, 2], [3, 4]]}}


def test_an_id_property_that_is_always_null(trajdb):
    trajdb.ingest(features(point(1, track_id=None), point(2, track_id=None)), name="a.json")
    trajdb.ingest(features(point(1, track_id=None, user="u"), point(2, track_id=None, user="u")), name="b.json")
    assert [row[:2] for row in trajdb.rows("list")] == [["a", "2"], ["u", "2"]]
    mixed = features(point(1, track_id=None), point(2, track_id="t"))
    assert "feature 2: its id is not in the same property" in trajdb.error("ingest", trajdb.write("c.json", mixed))


def test_an_id_property_beats_the_number_of_a_feature(trajdb):
    days = [
        trajdb.write(f"{day}.json", features(line("0", trajectory_id=f"{day}-a"), line(7, id=f"{day}-b")))
        for day in "mt"
    ]
    trajdb.run("ingest", *days)
    assert [row[0] for row in trajdb.rows("list")] == ["m-a", "m-b", "t-a", "t-b"]


def test_lines_of_two_files_are_not_joined_by_their_numbers(trajdb):
    days = [trajdb.write(f"{day}.json", features(line("0", user="u"), line("1", user="u"))) for day in "mt"]
    assert "t.json:1: the id '0' seems only to count" in trajdb.error("ingest", *days, "--skip-bad")
    tables = [trajdb.write(f"{day}.csv", 'id,wkt\n1,"LINESTRING(1 2,3 4)"\n') for day in "mt"]
    assert "t.csv:2: the id '1' seems only to count" in trajdb.error("ingest", *tables)
    trajdb.run("ingest", *days, "--id=none")
    assert [row[0] for row in trajdb.rows("list")] == ["m#1", "m#2", "t#1", "t#2"]
    ships = [trajdb.write(f"{day}.json", features(line(4711))) for day in "mt"]
    assert "warning: t.json: lines were joined" in trajdb.run("ingest", *ships)[1]


SHUFFLED = "a,1,1,1\nb,5,1,2\na,3,1,10\nb,4,1,1\na,2,1,9\n"


@pytest.mark.parametrize(
    "header", ["shape_id,shape_pt_lat,shape_pt_lon,shape_pt_sequence", "id,lat,lon,seq", "id,lat,lon,point_order"]
)
def test_sequence_numbers_order_the_points(trajdb, header):
    assert tracks(trajdb, f"{header}\n{SHUFFLED}") == {"a": [1, 2, 3], "b": [4, 5]}
    assert tracks(trajdb, f"{header}\n{SHUFFLED}", "--order=none") == {"a": [1, 3, 2], "b": [5, 4]}


def test_any_column_can_give_the_order_and_times_come_first(trajdb):
    assert tracks(trajdb, f"id,lat,lon,km\n{SHUFFLED}", "--order=km")["a"] == [1, 2, 3]
    assert "in.csv:2: column 'km': 'x' is not a number" in trajdb.refusal("id,lat,lon,km\na,1,1,x\n", "--order=km")
    content = "id,lat,lon,seq,date\na,3,1,1,2024-05-02\na,2,1,3,2024-05-01\na,1,1,2,2024-05-01\n"
    assert tracks(trajdb, content) == {"a": [1, 2, 3]}


def test_numbers_that_start_again_or_are_words_order_nothing(trajdb):
    assert "sequence numbers repeat" in trajdb.ingest("id,lat,lon,seq\na,1,1,1\na,2,1,2\na,3,1,1\na,4,1,2\n")
    assert [row[2] for row in trajdb.rows("export")] == ["1", "2", "3", "4"]
    assert tracks(trajdb, "id,lat,lon,order\na,1,1,Rodentia\na,2,1,Carnivora\n") == {"a": [1, 2]}
