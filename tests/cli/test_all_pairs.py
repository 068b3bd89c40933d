"""topk --all, --threshold and --query-file, join and matrix."""

import ast
import json
import signal
import struct
import time

import pytest

# By words alone and with no idf: a and b score 2, each with c 2/sqrt(2), and d nothing.
FOUR = "id,lat,lon,keywords\nd,1,1,z\nc,1,1,x y\nb,1,1,x\na,1,1,x\n"
BY_WORDS = ["--alpha", 0, "--no-idf"]


def lines(trajdb, *arguments):
    return [" ".join(row) for row in trajdb.rows(*arguments, *BY_WORDS)]


def test_all_is_every_id_in_order(trajdb, checkins):
    trajdb.ingest(checkins(50))
    ids = trajdb.write("ids.txt", "\n".join(sorted(f"t{n}" for n in range(50))))
    assert trajdb.run("topk", "--all") == trajdb.run("topk", "--queries", ids)


@pytest.mark.parametrize(
    ("threshold", "count"), [("1.414214", 2), ("1.4142141", 1), ("1.4142139", 2), ("2", 1), ("0", 3)]
)
def test_a_threshold_goes_by_the_printed_score(trajdb, threshold, count):
    trajdb.ingest(FOUR)
    expected = ["a 1 b 2.000000", "a 2 c 1.414214", "a 3 d 0.000000"]
    assert lines(trajdb, "topk", "--query", "a", "--threshold", threshold) == expected[:count]


def test_a_threshold_alone_has_no_k(trajdb):
    trajdb.ingest("id,lat,lon\n" + "".join(f"{n},1,1\n" for n in range(300)))
    assert len(trajdb.rows("topk", "--query", 0, "--threshold", 1)) == 299
    assert len(trajdb.rows("topk", "--query", 0, "--threshold", 1, "-k", 12)) == 12


def test_a_query_file_uses_the_databases_idf_and_is_not_stored(trajdb):
    # N = 4. x has the idf ln(5/4) + 1, and a word that the database lacks ln(5/1) + 1.
    trajdb.ingest(FOUR)
    before = trajdb.database.read_bytes()
    queries = trajdb.write("q.txt", "1;1;a;new x\n1;1;0;new\n")
    rows = trajdb.rows("topk", "--query-file", queries, "--columns", "lat,lon,id,tags", "--alpha", 0, "-k", 1)
    assert rows == [["0", "1", "a", "0.000000"], ["a", "1", "a", "0.848850"]]
    assert trajdb.database.read_bytes() == before
    assert "bad.csv:2: " in trajdb.error("topk", "--query-file", trajdb.write("bad.csv", "lat,lon\n1,x\n"))


def test_a_stored_trajectory_scores_the_same_from_a_file(trajdb, checkins):
    trajdb.ingest(checkins(100))
    trajdb.run("export", "t7", "-o", "t7.csv")
    from_file = trajdb.rows("topk", "--query-file", "t7.csv", "-k", 11)
    assert from_file[0][2] == "t7"
    assert [row[2:] for row in from_file[1:]] == [row[2:] for row in trajdb.rows("topk", "--query", "t7")]


def test_join(trajdb):
    trajdb.ingest(FOUR + "e,1,1,z\n")
    assert trajdb.run("join", "--threshold", 2, *BY_WORDS)[0] == "a,b,score\na,b,2.000000\nd,e,2.000000\n"
    assert lines(trajdb, "join", "--threshold", 1) == ["a b 2.000000", "a c 1.414214", "b c 1.414214", "d e 2.000000"]
    assert lines(trajdb, "join", "-k", 3) == ["a b 2.000000", "d e 2.000000", "a c 1.414214"]
    assert len(lines(trajdb, "join", "-k", 10**30, "--threshold", 1)) == 4
    assert json.loads(trajdb.run("join", "--threshold", 2, "--stats")[1])["point_pairs"] == 10


def test_join_with_another_database(trajdb):
    trajdb.ingest(FOUR)
    trajdb.ingest("id,lat,lon,keywords\nb,1,1,y unknown\nzz,1,1,z\n", "--db", "other.db")
    assert lines(trajdb, "join", "--with", "other.db", "--threshold", 0.5) == ["b c 1.000000", "zz d 2.000000"]
    assert lines(trajdb, "join", "--with", "other.db", "-k", 1) == ["zz d 2.000000"]
    assert "no database at absent.db" in trajdb.error("join", "--with", "absent.db", "-k", 1)
    assert "overwrite" in trajdb.error("join", "--with", "other.db", "-k1", "-o", "other.db", "--format=csv", status=2)


def test_matrix_as_csv(trajdb):
    trajdb.ingest(FOUR + "=x,1,1,\n")
    trajdb.run("matrix", "--ids", trajdb.write("ids.txt", "c\na\n=x\nc\n"), "-o", "m.csv", *BY_WORDS)
    assert (trajdb.folder / "m.csv").read_text().splitlines() == [
        "id,'=x,a,c",
        "'=x,0.000000,0.000000,0.000000",
        "a,0.000000,2.000000,1.414214",
        "c,0.000000,1.414214,2.000000",
    ]


def test_matrix_as_npy(trajdb):
    trajdb.ingest(FOUR)
    assert "some scores are 0" in trajdb.run("matrix", "-o", "m.npy", *BY_WORDS)[1]
    content = (trajdb.folder / "m.npy").read_bytes()
    start = 10 + int.from_bytes(content[8:10], "little")
    assert content[:8] == b"\x93NUMPY\x01\x00" and start % 64 == 0 and content[start - 1 : start] == b"\n"
    assert ast.literal_eval(content[10:start].decode()) == {"descr": "<f4", "fortran_order": False, "shape": (4, 4)}
    root = 2**0.5
    expected = [2, 2, root, 0, 2, 2, root, 0, root, root, 2, 0, 0, 0, 0, 2]
    assert struct.unpack("<16f", content[start:]) == pytest.approx(expected, abs=1e-5)
    assert (trajdb.folder / "m.npy.ids").read_text() == "a\nb\nc\nd\n"


def test_a_matrix_that_fails_leaves_no_files(trajdb):
    trajdb.ingest(FOUR + '"two\nlines",1,1,\n')
    assert "line break" in trajdb.error("matrix", "-o", "m.npy")
    assert "no trajectory has the id 'q'" in trajdb.error("matrix", "-o", "m.npy", "--ids", "-", stdin="q")
    assert {path.name for path in trajdb.folder.iterdir()} == {"in.csv", "trajdb.db"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_stopped_matrix_leaves_no_files(trajdb, stop):
    trajdb.ingest("id,lat,lon\n" + "".join(f"{n},{n / 1e4},1\n" for n in range(30000)))
    with trajdb.start("matrix", "-o", "m.npy", preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL)) as process:
        while process.poll() is None and not list(trajdb.folder.glob("m.npy*")):
            time.sleep(0.01)
        process.send_signal(stop)
        assert process.wait(timeout=60) == 130
    assert {path.name for path in trajdb.folder.iterdir()} == {"in.csv", "trajdb.db"}


@pytest.mark.parametrize("command", [["join", "--threshold", 0], ["topk", "--all", "-k", 10**6], ["matrix"]])
def test_huge_results_stream_and_stop(trajdb, command):
    trajdb.ingest("id,lat,lon\n" + "".join(f"{n},{n / 1e4},1\n" for n in range(100000)))  # 10 billion scores
    with trajdb.start(*command) as process:
        assert len(process.stdout.read(1 << 20)) == 1 << 20
        process.stdout.close()
        assert process.wait(timeout=60) == -signal.SIGPIPE
    with trajdb.start(*command) as process:
        process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
