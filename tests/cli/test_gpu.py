"""The program on a GPU. Skipped without one."""

import ctypes
import json
import signal
import time
from contextlib import contextmanager

import pytest
from scenes import lanes


@pytest.fixture(autouse=True)
def needs_a_gpu(trajdb):
    result = trajdb.json("selftest", "pi", "--size", 1000)[0]
    if result["device"] != "gpu":
        pytest.skip(result["note"])


@pytest.mark.parametrize(
    "options", ["", "--alpha 1", "--alpha 0 --no-idf", "--max-dist 50m -k 300", "--max-dist 9000km"]
)
def test_the_same_bytes_as_the_cpu(trajdb, checkins, options):
    trajdb.ingest(checkins(2500))
    ids = trajdb.write("ids.txt", "".join(f"t{n}\n" for n in range(1100)))  # more than one batch
    query = ["topk", "--queries", ids, *options.split()]
    on_gpu, notes = trajdb.run(*query, "--device", "gpu", "--stats")
    assert json.loads(notes.splitlines()[-1])["device"] == "gpu"
    assert on_gpu.splitlines() == trajdb.run(*query, "--device", "cpu")[0].splitlines()


def test_the_longest_trajectories_say_nothing_of_the_best(trajdb):
    """The GPU takes a floor from the longest members, and here over 2,048 others lie above that floor."""
    near = [f"near{n},48.2,{16.4 + n * 1e-5:.5f},cafe" for n in range(2500)]
    far = [f"far{n},{10 + step},16.4,park" for n in range(500) for step in range(9)]
    trajdb.ingest("\n".join(["id,lat,lon,keywords", *near, *far]) + "\n")
    rows = trajdb.rows("topk", "--query", "near0", "-k", 5, "--max-dist", "5km", "--device", "gpu")
    assert [row[2] for row in rows] == [f"near{n}" for n in range(1, 6)]


@pytest.mark.parametrize("command", ["join --threshold 0.9", "join -k 50", "topk --query-file outside.csv", "matrix"])
def test_other_queries_agree_too(trajdb, checkins, command):
    trajdb.ingest(checkins(300))
    trajdb.write("outside.csv", checkins(40, seed=2).replace("w1", "unknown"))
    on_gpu = trajdb.rows(*command.split(), "--device", "gpu")
    assert len(on_gpu) >= 50 and on_gpu == trajdb.rows(*command.split(), "--device", "cpu")


@pytest.mark.parametrize("measure", ["hausdorff", "frechet", "dtw", "dtw-mean", "lcss", "edr"])
def test_the_distances_agree_too(trajdb, checkins, measure):
    trajdb.ingest(checkins(1200))
    for command in ["topk --all --eps 2km", "topk --query t1 --no-prune", "join -k 50", "matrix --keyword w7"]:
        arguments = [*command.split(), "--measure", measure]
        assert trajdb.rows(*arguments, "--device", "gpu") == trajdb.rows(*arguments, "--device", "cpu")


@pytest.mark.parametrize("measure", ["frechet", "dtw"])
def test_parts_agree_too(trajdb, with_giant, measure):
    trajdb.ingest(with_giant)
    for options in ["--all", "--all --direction either --gpu-memory 16MiB", "--query t1 --no-prune"]:
        arguments = ["topk", *options.split(), "--part", "--measure", measure]
        assert trajdb.rows(*arguments, "--device", "gpu") == trajdb.rows(*arguments, "--device", "cpu")


@pytest.mark.parametrize("options", ["", "--measure frechet --direction either", "--measure dtw --gpu-memory 4MiB"])
def test_groups_agree_too(trajdb, options):
    trajdb.ingest(lanes(1, [2000, 900, 300, 100, 60, 25], strays=50))
    kinds = "".join(f"{name},{name[-1]}\n" for name, *_ in trajdb.rows("list")[::2])
    trajdb.run("ingest", "--attributes", trajdb.write("kinds.csv", f"id,kind\n{kinds}"))
    threshold = trajdb.rows("outliers", *options.split())[500][2]
    commands = ["cluster", f"cluster --threshold {threshold}", "outliers", "classify --label kind -k 3"]
    for command in [*commands, "cluster --summary --where kind<3", "classify --label kind --tune"]:
        arguments = [*command.split(), *options.split()]
        assert trajdb.rows(*arguments, "--device", "gpu") == trajdb.rows(*arguments, "--device", "cpu") != []


def test_more_pairs_than_32_bits_hold(trajdb, many_points):
    trajdb.ingest(many_points)
    out, notes = trajdb.run("topk", "--all", "-k1", "--measure=frechet", "--device=gpu", "--stats")
    assert out.splitlines()[-1] == "t46999,1,t46998,11.119508"
    assert json.loads(notes.splitlines()[-1])["point_pairs"] == 47000 * 46999


def test_ctrl_c_stops_one_long_table(trajdb):
    trajdb.ingest("id,lat,lon\n" + "a,1,1\nb,2,2\n" * 400000 + "c,3,3\n")
    process = trajdb.start("topk", "--query=a", "--measure=dtw", "--device=gpu")
    time.sleep(3)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=20) == 130


@pytest.mark.parametrize("kernel", ["pairwise", "staged", "sparse"])
def test_the_published_kernels(trajdb, checkins, kernel):
    trajdb.ingest(checkins(200))
    out, notes = trajdb.run("topk", "--all", "--kernel", kernel, "--stats")
    stats = json.loads(notes.splitlines()[-1])
    assert (stats["device"], stats["kernel"], stats["point_pairs_scored"]) == ("gpu", kernel, stats["point_pairs"])
    assert out == trajdb.run("topk", "--all", "--device", "cpu")[0]


@pytest.mark.parametrize("kernel", ["pairwise", "staged", "sparse"])
def test_a_pair_past_the_limit_of_a_published_kernel(trajdb, long_query, kernel):
    trajdb.ingest(long_query)
    assert "limit of 2^30 products" in trajdb.error("topk", "--query-file", "in.csv", "--kernel", kernel, status=2)


@pytest.mark.parametrize("size", [1, 17, 300])
def test_selftest_at_awkward_sizes(trajdb, size):
    assert {result["verdict"] for result in trajdb.json("selftest", "--size", size, "--device", "gpu")} == {"pass"}


@pytest.mark.parametrize("alpha", [0.5, 1])
def test_a_very_long_query(trajdb, long_query, alpha):
    trajdb.ingest(long_query)
    rows = trajdb.rows("topk", "--query", "long", "--max-dist", "1km", "--alpha", alpha, "--device", "gpu")
    assert rows == [["long", "1", "short", "1.250000"]]


def test_a_gpu_number_past_the_last(trajdb):
    assert "there is no gpu:99" in trajdb.error("selftest", "--device", "gpu:99")


@contextmanager
def gpu_memory_left(mebibytes):
    """Takes the rest of it, through the driver."""
    cuda, context, taken = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p(), ctypes.c_uint64()
    free, total = ctypes.c_size_t(), ctypes.c_size_t()
    assert cuda.cuInit(0) == cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
    assert cuda.cuCtxSetCurrent(context) == cuda.cuMemGetInfo_v2(ctypes.byref(free), ctypes.byref(total)) == 0
    assert cuda.cuMemAlloc_v2(ctypes.byref(taken), ctypes.c_size_t(free.value - (mebibytes << 20))) == 0
    try:
        yield
    finally:
        assert cuda.cuMemFree_v2(taken) == 0


def test_a_gpu_that_is_out_of_memory(trajdb, checkins):
    trajdb.ingest(checkins(5000))
    query = ["topk", "--all", "-k1", "--no-prune", "--threads=1"]
    expected, notes = trajdb.run(*query, "--stats")
    assert '"device": "gpu"' in notes
    with gpu_memory_left(100):
        assert "out of memory; use --device cpu" in trajdb.error(*query, "--device=gpu")
        out, notes = trajdb.run(*query)
    assert out == expected and notes.count("warning: using the CPU") == 1


STREAMED = [
    "topk --queries ids",
    "topk --queries ids --no-prune",
    "topk --queries ids --alpha 1 -k 5000",
    "topk --query t1 --kernel pairwise",
    "topk --query t1 --kernel staged",
    "topk --query-file outside.csv --keyword w7",
    "join --threshold 0.9",
    "join --threshold 0.9 --shard 1/3",
    "join -k 50 --measure hausdorff",
    "topk --queries ids --measure dtw",
    "topk --queries ids --measure frechet --direction either",
    "topk --queries ids --measure edr --eps 2km --no-prune",
    "matrix --ids ids",
]


@pytest.mark.parametrize("size", ["1MiB", "3MB"])
def test_a_database_past_the_gpus_memory_gives_the_same(trajdb, checkins, size):
    trajdb.ingest(checkins(9000))  # over 2 MB on the device
    trajdb.write("ids", "".join(f"t{n}\n" for n in range(0, 9000, 45)))
    trajdb.write("outside.csv", checkins(40, seed=2))
    for command in STREAMED:
        expected = trajdb.rows(*command.partition(" --kernel")[0].split(), "--device=cpu")
        assert trajdb.rows(*command.split(), "--device=gpu", "--gpu-memory", size) == expected != [], command


def test_a_giant_gives_the_same(trajdb, with_giant):
    trajdb.ingest(with_giant)
    for command in ["topk --all", "topk --all --alpha 1", "join --threshold 0.7", "topk --all --measure lcss"]:
        expected = trajdb.rows(*command.split(), "--device=cpu")
        assert trajdb.rows(*command.split(), "--device=gpu") == expected != [], command


def test_one_trajectory_past_the_gpus_memory(trajdb, long_query):
    trajdb.ingest(long_query)
    assert "--gpu-memory" in trajdb.error("topk", "--query=short", "--device=gpu", "--gpu-memory=1MiB")
