"""The distances, with faults that have been reported against other tools."""

import json
import math
import subprocess
import sys

import pytest

DISTANCES = ["hausdorff", "frechet", "dtw", "dtw-mean", "lcss", "edr"]
DEGREE_M = 6_371_008.8 * math.pi / 180

# A child's peak memory starts from its parent's, so a small process stands between.
PEAK_KILOBYTES = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def along_the_equator(**tracks):
    return "id,lat,lon\n" + "".join(f"{name},0,{lon}\n" for name, lons in tracks.items() for lon in lons)


def score(trajdb, measure, *options):
    """Of a and b, on which every command must agree."""
    options = ["--measure", measure, *options]
    found = trajdb.rows("topk", "--query", "a", *options)[0][3]
    assert trajdb.rows("topk", "--query", "b", "--no-prune", *options)[0][3] == found
    assert trajdb.rows("join", "--threshold", found, *options) == [["a", "b", found]]
    assert trajdb.json("compare", "a", "b", *options)["score"] == float(found)
    matrix = trajdb.rows("matrix", *options)
    assert float(matrix[0][2]) == float(matrix[1][1]) == pytest.approx(float(found), rel=1e-7, abs=1e-6)
    assert measure == "sts" or float(matrix[0][1]) == float(matrix[1][2]) == 0
    return float(found)


def test_edr_counts_the_points_before_a_match(trajdb):
    trajdb.ingest(along_the_equator(a=[10, 20, 30, 40], b=[40]))
    assert score(trajdb, "edr") == 0.75
    assert score(trajdb, "lcss") == 0


@pytest.mark.parametrize(
    ("measure", "with_one", "with_three"),
    [
        ("hausdorff", 1, 3),
        ("frechet", 1, 3),
        ("dtw", 1, 4),
        ("dtw-mean", 1, 4 / 3),
        ("lcss", 1, 0),
        ("edr", 1, 2 / 3),
        ("sts", 1.5, 5 / 3),
    ],
)
def test_a_one_point_trajectory(trajdb, measure, with_one, with_three):
    unit = DEGREE_M if measure in ("hausdorff", "frechet", "dtw", "dtw-mean") else 1
    for other, expected in [([6], with_one), ([4, 5, 8], with_three)]:
        trajdb.ingest(along_the_equator(a=[5], b=other), "--replace")
        assert score(trajdb, measure, "--max-dist", 4 * DEGREE_M) == pytest.approx(expected * unit, abs=1e-6)


def test_a_reversed_track(trajdb):
    trajdb.ingest(along_the_equator(a=[1, 2, 3, 5], b=[5, 3, 2, 1]))
    assert score(trajdb, "hausdorff") == 0
    assert score(trajdb, "frechet") == pytest.approx(4 * DEGREE_M, abs=1e-6)


def test_across_the_180th_meridian_and_to_the_antipode(trajdb):
    trajdb.ingest(along_the_equator(a=[179.5, 10], b=[-179.5, -170]))
    assert score(trajdb, "dtw") == pytest.approx(181 * DEGREE_M, abs=1e-6)
    assert score(trajdb, "frechet") == pytest.approx(180 * DEGREE_M, abs=1e-6)


def test_eps_decides_what_matches(trajdb):
    trajdb.ingest(along_the_equator(a=[1, 2], b=[1.0008, 2.001]))  # 89 m and 111 m
    assert [score(trajdb, "lcss", *eps) for eps in (["--eps=88m"], [], ["--eps=0.112km"])] == [1, 0.5, 0]
    assert "an --eps larger than 88 m" in trajdb.run("topk", "--all", "--measure=edr", "--eps=88")[1]


@pytest.mark.parametrize("measure", ["sts", *DISTANCES])
def test_long_tracks_take_linear_memory(trajdb, measure):
    """A table of 5,000 by 5,000 would take 200 MB, or 25 MB at a byte a cell."""

    def peak_megabytes(points, *command):
        lons = [1 + step / 1000 for step in range(points)]
        trajdb.ingest(along_the_equator(a=lons, b=[lon + 0.0004 for lon in lons]), "--replace")
        arguments = [sys.executable, "-S", "-c", PEAK_KILOBYTES, trajdb.program, *command, "--measure", measure]
        return int(subprocess.run(arguments, cwd=trajdb.folder, capture_output=True, check=True).stdout) / 1000

    for command in (["topk", "--query=a", "--device=cpu"], ["compare", "a", "b", "-o", "found.json"]):
        assert -peak_megabytes(2, *command) + peak_megabytes(5000, *command) < 20
    apart = 0.0004 * DEGREE_M
    expected = {"sts": 2 - 2 * apart / 1e5, "dtw": 5000 * apart, "lcss": 0, "edr": 0}.get(measure, apart)
    assert json.loads((trajdb.folder / "found.json").read_text())["score"] == pytest.approx(expected, abs=1e-6)


def test_more_trajectories_than_32_bits_have_pairs_for(trajdb, many_points):
    trajdb.ingest(many_points)
    last = trajdb.write("last.txt", "t46998\nt46999\n")
    for measure in ["sts", *DISTANCES]:
        ranked = trajdb.rows("topk", "--queries", last, "--measure", measure, "-k", 50000)
        assert len(ranked) == 2 * 46999 and len({row[2] for row in ranked}) == 47000
        assert (ranked[0][2], ranked[46999][2]) == ("t46999", "t46998")
    assert trajdb.rows("matrix", "--ids", last, "--measure=dtw")[1] == ["t46999", "11.119508", "0.000000"]


def test_smaller_is_closer_and_ties_go_by_id(trajdb):
    trajdb.ingest(along_the_equator(q=[0], far=[3], b=[1], a=[-1], same=[0]))
    query = ["topk", "--query=q", "--measure=frechet"]
    assert [row[2] for row in trajdb.rows(*query)] == ["same", "a", "b", "far"]
    for threshold, count in [("0", 1), ("0km", 1), ("111195.080233", 1), ("111195.080234", 3), ("112km", 3)]:
        assert len(trajdb.rows(*query, "--threshold", threshold)) == count
    assert trajdb.rows("join", "-k2", "--measure=dtw") == [["q", "same", "0.000000"], ["a", "q", "111195.080234"]]


@pytest.mark.parametrize("measure", DISTANCES)
def test_pruning_saves_work_and_changes_nothing(trajdb, measure):
    tracks = {f"t{n}": [n % 97 / 50 + step * (1 + n % 7) / 3000 for step in range(5 + n % 40)] for n in range(600)}
    trajdb.ingest(along_the_equator(**tracks))
    query = ["topk", "--all", "-k3", "--measure", measure, "--device=cpu", "--stats"]
    pruned, notes = trajdb.run(*query)
    stats = json.loads(next(line for line in notes.splitlines() if line.startswith("{")))
    assert stats["measure"] == measure and stats["point_pairs_scored"] < stats["point_pairs"] / 5
    assert pruned == trajdb.run(*query, "--no-prune", "--threads=1")[0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--measure euclid", "there are sts, hausdorff, frechet, dtw, dtw-mean, lcss and edr"),
        ("--threshold 500m", "for a length, choose a --measure"),
        ("--measure lcss --threshold 1.5", "from 0 to 1"),
        ("--measure edr --threshold 1km", "a plain number"),
        ("--measure dtw --threshold -1", "from 0 up"),
        ("--measure dtw --threshold 5ft", "not a length"),
        ("--measure lcss --eps 0", "at least 1 mm"),
        ("--measure dtw --kernel staged", "only topk by sts"),
    ],
)
def test_wrong_usage(trajdb, options, cause):
    trajdb.ingest(along_the_equator(a=[1], b=[2]))
    assert cause in trajdb.error("topk", "--all", *options.split(), status=2)


def test_an_option_of_another_measure_gets_a_note(trajdb):
    trajdb.ingest(along_the_equator(a=[1], b=[2]))
    assert "--alpha is for sts; dtw ignores it" in trajdb.run("topk", "--all", "--measure=dtw", "--alpha=1")[1]
    assert "sts ignores it" in trajdb.run("topk", "--all", "--eps=1km")[1]
    assert trajdb.run("topk", "--all", "--measure=dtw")[1] == ""
