"""Commands that go through a file in portions, since it has more points than one portion holds."""

import os

import pytest

TRAJECTORIES, POINTS = 1400, 500


def rows_of(number):
    return [f"t{number:04},,{number / 100:g},{step / 1000:g},w{step % 3},\n" for step in range(POINTS)]


@pytest.fixture
def rows(trajdb):
    """The last trajectory has a tail."""
    rows = [row for number in range(TRAJECTORIES) for row in rows_of(number)]
    trajdb.ingest("id,time,lat,lon,keywords,text\n" + "".join(rows[:-1]))
    trajdb.ingest("id,time,lat,lon,keywords,text\n" + rows[-1], "--append")
    return rows


def test_every_portion_is_listed_checked_and_deleted(trajdb, rows):
    ids = [f"t{number:04}" for number in range(TRAJECTORIES)]
    assert [row[:2] for row in trajdb.rows("list")] == [[name, str(POINTS)] for name in ids]
    trajdb.sql("UPDATE stat_info SET points = 1 WHERE id IN ('t0000', 't1399')")
    assert trajdb.run("check", status=1)[0].count("its row of stat_info is wrong") == 2
    trajdb.run("delete", *ids[:-2], ids[-1])
    assert trajdb.rows("check") == []
    assert trajdb.run("export")[0].splitlines(keepends=True)[1:] == rows_of(TRAJECTORIES - 2)


def test_a_stalled_export_lets_a_writer_in_and_keeps_its_own_state(trajdb, rows):
    export = trajdb.start("export")
    start = os.read(export.stdout.fileno(), 100)
    trajdb.run("delete", "t1399", "t1200")
    rest, notes = export.communicate()
    assert export.returncode == 0, notes
    assert (start + rest).decode().splitlines(keepends=True)[1:] == rows
