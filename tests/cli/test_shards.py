"""--shard."""

import heapq
import json

import pytest

JOBS = [
    "topk --all -k 3",
    "topk --queries ids --measure frechet --since 2000-01-01",
    "topk --query-file outside.csv",
    "join --threshold 0.6",
    "join --threshold 2km --measure hausdorff --keyword w7",
    "join --threshold 0.6 --with trajdb.db",
]


def run_with_stats(trajdb, job, *options):
    out, notes = trajdb.run(*job.split(), "--stats", *options)
    return out.splitlines()[1:], json.loads(notes.splitlines()[-1])


@pytest.mark.parametrize("count", [1, 2, 7])
@pytest.mark.parametrize("job", JOBS)
def test_the_shards_are_the_whole_job_in_equal_parts(trajdb, checkins, job, count):
    """Later ids are far longer, so that equal numbers of queries would not do."""
    trajdb.ingest(checkins(200) + "".join(checkins(60, seed, "u").split("\n", 1)[1] for seed in range(4)))
    trajdb.write("ids", "".join(f"{kind}{n}\n" for kind in "ut" for n in range(60)))
    trajdb.write("outside.csv", checkins(100, seed=9))
    whole, stats = run_with_stats(trajdb, job)
    parts = [run_with_stats(trajdb, job, f"--shard={shard}/{count}") for shard in range(count)]
    if job.startswith("join") and "--with" not in job:
        assert list(heapq.merge(*(rows for rows, _ in parts))) == whole != []
    else:
        assert [row for rows, _ in parts for row in rows] == whole != []
    work = [part["point_pairs"] for _, part in parts]
    assert sum(work) == stats["point_pairs"] and max(work) <= 1.3 * sum(work) / count
    assert {part["state"] for _, part in parts} == {stats["state"]}


def test_the_shards_of_a_self_join_have_equal_numbers_of_queries_too(trajdb):
    trajdb.ingest("id,lat,lon\n" + "".join(f"{n:02},1,1\n" for n in range(80)))
    for shard in range(4):
        rows = trajdb.rows("join", "--threshold=0", f"--shard={shard}/4")
        expected = [*range(10 * shard, 10 * shard + 10), *range(70 - 10 * shard, 80 - 10 * shard)]
        assert sorted({int(row[0]) for row in rows}) == [n for n in expected if n != 79]


def test_an_unpruned_shard_scores_its_own_pairs(trajdb, checkins):
    trajdb.ingest(checkins(50))
    stats = run_with_stats(trajdb, "join --threshold 1 --no-prune --shard 2/3")[1]
    assert stats["point_pairs_scored"] == stats["point_pairs"] > 0


def test_more_shards_than_queries_and_no_work_at_all(trajdb):
    trajdb.ingest("id,lat,lon\na,1,1\nb,1,1\n")
    assert [len(trajdb.rows("topk", "--all", f"--shard={shard}/4")) for shard in range(4)] == [0, 1, 0, 1]
    trajdb.run("delete", "b")
    assert trajdb.rows("join", "--threshold=0", "--shard=0/2") == []


def test_the_state_shows_a_change(trajdb, checkins):
    trajdb.ingest(checkins(5))
    before = run_with_stats(trajdb, "topk --all")[1]["state"]
    trajdb.run("delete", "t1")
    assert run_with_stats(trajdb, "topk --all")[1]["state"] != before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        *[(f"topk --all --shard {shard}", "is not a shard") for shard in ["2/2", "1", "0/0", "-1/2", "1/2/3", "/2"]],
        ("join -k 5 --shard 0/2", "no -k"),
        ("matrix --shard 0/2", "not an option of matrix"),
        ("topk --all --gpu-memory 256", "write it with a unit"),
        ("topk --all --gpu-memory lots", "is not a size"),
    ],
)
def test_wrong_usage(trajdb, checkins, arguments, cause):
    trajdb.ingest(checkins(5))
    assert cause in trajdb.error(*arguments.split(), status=2)


def test_a_small_shard_of_a_join_reads_on_after_its_first_queries(trajdb):
    """It has so few queries, from both ends of the ids, that it reads trajectories one by one."""
    rows = (f"t{n:04},{n // 5 / 100},{step / 1e4}\n" for n in range(6000) for step in range(40))
    trajdb.ingest("id,lat,lon\n" + "".join(rows))
    job = ["join", "--measure=hausdorff", "--threshold=400", "--shard=1002/3000", "--device=cpu"]
    assert trajdb.rows(*job) == trajdb.rows(*job, "--no-prune") != []
