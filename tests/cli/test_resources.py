"""Too little disk or memory. tests/test_memory.c fails every allocation of the library."""

import itertools
import resource

import pytest

ONE = "id,lat,lon,keywords\na,1,2,x\nb,1,2.1,x\n"


def files_limited_to(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def test_a_full_disk_leaves_the_old_content(trajdb, checkins):
    large = trajdb.write("large.csv", checkins(3000))
    trajdb.run("ingest", large, status=1, **files_limited_to(40000))
    assert "no database" in trajdb.error("info")
    trajdb.ingest(ONE)
    before = trajdb.rows("export")
    trajdb.run("ingest", large, status=1, **files_limited_to(60000))
    assert trajdb.rows("export") == before


@pytest.mark.parametrize(
    "command", ["topk --all", "join -k 1", "matrix", "info", "list", "export", "check", "selftest sort --size 9"]
)
def test_a_full_output_disk(trajdb, command):
    trajdb.ingest(ONE)
    with open("/dev/full", "w") as full:
        assert "No space left" in trajdb.error(*command.split(), stdout=full)
    name = trajdb.write("out.npy" if command == "matrix" else "out.csv", "precious")
    assert "cannot write" in trajdb.error(*command.split(), "-o", name, **files_limited_to(9))
    assert {path.name for path in trajdb.folder.iterdir()} == {"in.csv", "trajdb.db", name}
    assert (trajdb.folder / name).read_text() == "precious"


@pytest.mark.parametrize(
    "command", ["list --ids ids --format table -o out.txt", "topk --query a --device cpu --format html"]
)
def test_each_allocation_of_the_program_may_fail(trajdb, command):
    if trajdb.sanitizer():
        pytest.skip("the sanitizer must be the first to see allocations")
    trajdb.ingest(ONE)
    trajdb.write("ids", "a\nb\n")
    result = trajdb.folder / trajdb.write("out.txt", "")
    expected = trajdb.run(*command.split())[0].encode() + result.read_bytes()
    trajdb.environment["LD_PRELOAD"] = str(trajdb.program.with_name("libfaulty_heap.so"))
    failures = 0
    for allocation in itertools.count(1):
        trajdb.environment["TRAJDB_FAULTY_ALLOCATION"] = str(allocation)
        result.write_text("")
        process = trajdb.start(*command.split())
        out, err = process.communicate()
        if process.returncode == 0:
            assert out + result.read_bytes() == expected, allocation
        else:
            assert process.returncode == 1 and b"memory" in err and result.read_text() == "", (allocation, err)
            failures += 1
        if b"no allocation failed" in err:
            break
    assert failures > 100


def test_cells_full_of_combining_marks_take_no_quadratic_work(trajdb):
    """Ordering these marks by swaps would take a hundred seconds, so the limit is a guard and no benchmark."""
    rows = "".join(f"a,1,2,x{n}" + "\u0301" * 16000 + "\u0316" * 16000 + "\n" for n in range(60))
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_CPU, (20, 20))}
    trajdb.run("ingest", trajdb.write("in.csv", "id,lat,lon,text\n" + rows), **limit)
    assert trajdb.json("info")["words"] == 60


def test_parked_tracks_under_a_lag_take_little_memory(trajdb):
    rows = "".join(f"a,{1_700_000_000 + n},1,1\nb,{1_700_000_000 + n},1.0005,1\n" for n in range(2500))
    trajdb.ingest(f"id,time,lat,lon\n{rows}b,{1_700_000_000 + 2500},1,1\n")
    limit = (
        {} if trajdb.sanitizer() else {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_DATA, (1 << 26,) * 2)}
    )
    assert trajdb.run("meet", "--within=50m", "--lag=2h", "--threads=1", **limit)[0].count("\na,b,") == 2500
