"""cluster and outliers, held to the plain definitions and to answers that can be worked out by hand."""

import json
import random
from collections import defaultdict

import plain_groups as plain
import pytest
from scenes import lanes
from sqlite_shell import ask, shell

MEASURES = ["sts", "hausdorff", "frechet", "dtw", "dtw-mean", "lcss", "edr"]


def distances_of(trajdb, *options):
    distances = defaultdict(dict)
    for a, _, b, score, *_ in trajdb.rows("topk", "--all", "-k", 10**6, *options):
        distances[a][b] = round(2 - float(score), 6) if "--measure=sts" in options else float(score)
    return distances


def clusters_of(rows):
    """Also checks the numbers and the sizes."""
    members = defaultdict(list)
    for name, cluster, *_ in rows:
        members[int(cluster)].append(name)
    assert all(int(size) == len(members[int(cluster)]) for _, cluster, size, *_ in rows)
    assert all(medoid in (members[int(cluster)] if cluster != "-1" else [""]) for _, cluster, _, medoid, *_ in rows)
    members.pop(-1, None)
    assert [members[n] for n in range(len(members))] == sorted(members.values(), key=lambda own: (-len(own), own))
    return set(map(frozenset, members.values()))


@pytest.mark.parametrize("measure", MEASURES)
def test_with_all_neighbours_it_is_hdbscan(trajdb, measure):
    trajdb.ingest(lanes(measure, [22, 15, 9, 9, 4], strays=8, setting="180_degrees"))
    scoring = [f"--measure={measure}", "--alpha=0.8", "--max-dist=20km", "--eps=300m"]
    for min_size, direction in [(2, "same"), (4, "either"), (8, "same")]:
        distances = distances_of(trajdb, *scoring, f"--direction={direction}")
        rows = trajdb.rows("cluster", *scoring, f"--direction={direction}", "--min-size", min_size, "--neighbours=99")
        # The worst score links nothing.
        worst = {"sts": 2, "lcss": 1, "edr": 1}.get(measure)
        linked = {a: {b: 1e30 if d == worst else d for b, d in own.items()} for a, own in distances.items()}
        clusters = clusters_of(rows)
        assert clusters == plain.hdbscan(linked, min_size) and len(clusters) > 1
        assert [name for name, *_ in rows] == sorted(distances)
        for cluster in clusters:
            sums = {a: sum(distances[a][b] for b in cluster if b != a) for a in cluster}
            (medoid,) = {medoid for name, _, _, medoid in rows if name in cluster}
            assert sums[medoid] == pytest.approx(min(sums.values()), rel=1e-6, abs=2e-5)


@pytest.mark.parametrize("measure", MEASURES)
def test_with_a_threshold_it_is_dbscan(trajdb, measure):
    trajdb.ingest(lanes(measure, [40, 25, 12, 6, 3], strays=15))
    scoring = [f"--measure={measure}", "--max-dist=1km", "--eps=60m"]
    distances = distances_of(trajdb, *scoring)
    ordered = sorted(d for own in distances.values() for d in own.values())
    for share, min_size in [(0.02, 1), (0.03, 3), (0.06, 5), (0.12, 12)]:
        reach = ordered[int(share * len(ordered))]
        threshold = f"{2 - reach if measure == 'sts' else reach:.6f}"
        rows = trajdb.rows("cluster", *scoring, "--threshold", threshold, "--min-size", min_size)
        assert clusters_of(rows) == plain.dbscan(distances, min_size, reach) != set()


def spots(**groups):
    """One-point trajectories along a meridian. Each group is its size, its metres from the equator and its words."""
    rows = (
        f"{name}{n:02},{(metres + n * (1 + n / 100)) / 111195:.9f},1,{words[n % len(words)]}\n"
        for name, (size, metres, *words) in groups.items()
        for n in range(size)
    )
    return "id,lat,lon,keywords\n" + "".join(rows)


def test_a_stray_is_noise_even_if_no_neighbour_links_the_clusters(trajdb):
    trajdb.ingest(spots(a=(40, 0, ""), b=(50, 500, ""), c=(45, 1000, ""), near=(1, 80, ""), far=(1, -9000, "")))
    out, notes = trajdb.run("cluster", "--measure=frechet")
    assert {(line[0], *line.split(",")[1:3]) for line in out.splitlines()[1:]} == {
        ("b", "0", "50"),
        ("c", "1", "45"),
        ("a", "2", "41"),
        ("n", "2", "41"),
        ("f", "-1", "1"),
    }
    assert "found 3 clusters; 1 of the 137 trajectories are noise" in notes


def test_a_summary_has_the_telling_words(trajdb):
    rows = spots(
        a=(15, 0, "all opera", "all opera", "all wine rare"), b=(11, 900, "all zoo park a b c d"), c=(10, 2000, "all")
    )
    header, *lines = rows.splitlines(keepends=True)
    for part in [lines[::2], lines[1::2]]:
        trajdb.ingest(header + "".join(part))
    assert trajdb.rows("cluster", "--measure=hausdorff", "--summary", "--show=source") == [
        ["0", "15", "a07", "opera rare wine", "a07"],
        ["1", "11", "b05", "a b c d park", "b05"],
        ["2", "10", "c04", "", "c04"],
    ]


def test_a_filter_is_as_if_the_rest_were_deleted(trajdb):
    trajdb.ingest(lanes(3, [300, 200, 150, 30], strays=40))
    commands = [["cluster", "--summary"], ["cluster", "--threshold=90m"], ["outliers"]]
    found = [trajdb.rows(*command, "--measure=frechet", "--where=id < '1'") for command in commands]
    trajdb.run("delete", "--where=id >= '1'")
    assert found == [trajdb.rows(*command, "--measure=frechet") for command in commands] and all(found)


@pytest.mark.parametrize(
    "options", ["--measure=sts", "--measure=dtw --direction=either", "--measure=edr --threshold=.4"]
)
def test_threads_and_pruning_change_nothing(trajdb, options):
    trajdb.ingest(lanes(1, [300, 100, 60, 60, 25], strays=50))
    found = trajdb.rows("cluster", *options.split())
    assert len(clusters_of(found)) > 1
    assert found == trajdb.rows("cluster", *options.split(), "--threads=1", "--no-prune")


def test_the_medoid_of_a_large_cluster_comes_from_a_sample(trajdb):
    rows = "".join(f"t{n:04},{1 + n % 2 + n / 1e6},1\n" for n in range(4000))
    trajdb.ingest(f"id,lat,lon\n{rows}")
    out, notes = trajdb.run("cluster", "--measure=frechet", "--threshold=3m", "--summary", "--stats")
    assert [abs(int(line.split(",")[2][1:]) - 2000) <= 4 for line in out.splitlines()[1:]] == [True, True]
    assert json.loads(notes.splitlines()[-1])["point_pairs"] == 4000 * 3999 // 2 + 2 * (1000 * 999 // 2)


def test_a_large_min_size_gets_as_many_neighbours(trajdb):
    rng = random.Random(1)
    trajdb.ingest("id,lat,lon\n" + "".join(f"{n},{rng.gauss(n % 3 * 4, 1)},{rng.gauss(0, 1)}\n" for n in range(900)))
    command = ["cluster", "--measure=hausdorff", "--min-size=150"]
    assert (
        trajdb.rows(*command) == trajdb.rows(*command, "--neighbours=150") != trajdb.rows(*command, "--neighbours=100")
    )


def test_equal_trajectories_are_one_cluster(trajdb):
    trajdb.ingest("id,lat,lon\n" + "".join(f"t{n:03},{1 + n % 2},1\n" for n in range(200)))
    for options in [[], ["--measure=frechet"], ["--measure=frechet", "--threshold=0"]]:
        assert trajdb.rows("cluster", "--summary", *options) == [["0", "100", "t000", ""], ["1", "100", "t001", ""]]


@pytest.mark.parametrize("count", [0, 1, 2, 9])
def test_too_few_trajectories(trajdb, count):
    trajdb.ingest(spots(a=(9, 0, "")))
    options = ["--measure=frechet", f"--where=id < 'a0{count}'"]
    assert trajdb.rows("cluster", *options) == [[f"a0{n}", "-1", str(count), ""] for n in range(count)]
    assert ("found no cluster" in trajdb.run("cluster", "--summary", *options)[1]) == (count > 0)
    assert [score != "" for *_, score in trajdb.rows("outliers", *options)] == [count > 1] * count


@pytest.mark.parametrize("measure", ["sts", "frechet", "lcss"])
def test_outliers_go_by_the_last_neighbour(trajdb, measure):
    trajdb.ingest(lanes(2, [30, 12, 5], strays=6))
    matches = trajdb.rows("topk", "--all", "--measure", measure)
    for options, rank in [([], "10"), (["--neighbours=3"], "3")]:
        last = [(name, score) for name, own_rank, _, score in matches if own_rank == rank]
        last.sort(key=lambda pair: float(pair[1]), reverse=measure != "sts")
        expected = [[str(n), *pair] for n, pair in enumerate(last, 1)]
        assert trajdb.rows("outliers", "--measure", measure, *options) == expected
        assert trajdb.rows("outliers", "--measure", measure, *options, "-k4") == expected[:4]


def test_outliers_within_a_kind(trajdb):
    trajdb.ingest("id,lat,lon,kind\na,0,1,x\nb,0,1.001,x\nc,0,1.5,x\nd,0,1.5,y\n", "--keep=kind")
    found = trajdb.json("outliers", "--measure=frechet", "--neighbours=1", "--same=kind", "--show=kind")
    assert [(row["id"], row["score"] and round(row["score"]), row["kind"]) for row in found] == [
        ("d", None, "y"),
        ("c", 55486, "x"),
        ("a", 111, "x"),
        ("b", 111, "x"),
    ]
    assert "1 of the 4 trajectories have too few" in trajdb.run("outliers", "--neighbours=1", "--same=kind")[1]


def test_as_geojson(trajdb):
    trajdb.ingest(spots(a=(12, 0, ""), b=(11, 500, ""), far=(1, -9000, "")))
    for command, role in [(["cluster"], "member"), (["cluster", "--summary"], "member"), (["outliers"], "outlier")]:
        features = json.loads(trajdb.run(*command, "--measure=frechet", "--format=geojson")[0])["features"]
        rows = trajdb.json(*command, "--measure=frechet")
        assert [{name: own["properties"][name] for name in rows[0]} for own in features] == rows
        assert {own["properties"]["role"] for own in features} == {role}


def test_from_sql(trajdb):
    trajdb.ingest(lanes(4, [25, 14, 12], strays=5))
    for query, command in [
        ("trajdb_cluster", "cluster"),
        ("trajdb_cluster(5, 'frechet', '200m')", "cluster --min-size=5 --measure=frechet --threshold=200m"),
        ("trajdb_cluster_summary(4) WHERE neighbours = 7", "cluster --summary --min-size=4 --neighbours=7"),
        ("trajdb_outliers(3, 'dtw', 2)", "outliers -k3 --measure=dtw --neighbours=2"),
    ]:
        assert ask(trajdb, f"SELECT * FROM {query}") == trajdb.json(*command.split())
    assert "`min_size` must be at least 2" in shell(trajdb, "SELECT * FROM trajdb_cluster(1)")[1]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("cluster --min-size=1", "--min-size must be at least 2"),
        ("cluster --min-size=0", "--min-size"),
        ("cluster --threshold=1.5 --neighbours=5", "leave out --neighbours"),
        ("cluster --threshold=500m", "--measure"),
        ("cluster -k3", "not an option of cluster"),
        ("outliers --threshold=1", "not an option of outliers"),
        ("outliers --neighbours=0", "--neighbours"),
    ],
)
def test_wrong_usage(trajdb, arguments, cause):
    trajdb.ingest(spots(a=(3, 0, "")))
    assert cause in trajdb.error(*arguments.split(), status=2)
