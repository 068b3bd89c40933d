"""The example of a web service does what its guide says of it."""

import http.client
import json
import runpy
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def ask(db, root):
    """Gives the status and the JSON of a reply. A request with a body is a POST."""
    service = runpy.run_path(root / "examples/service.py")["Service"]("trajdb.db", 0)
    threading.Thread(target=service.serve_forever, args=[0.01]).start()

    def ask(path, body=None):
        connection = http.client.HTTPConnection(*service.server_address)
        connection.request("GET" if body is None else "POST", path, body)
        reply = connection.getresponse()
        return reply.status, json.load(reply)

    yield ask
    service.shutdown()
    service.server_close()


def batch(minute):
    """It gives two trajectories the same new point, so they are equal after every whole batch."""
    rows = (f"{twin},2024-01-01T00:{minute:02}:00Z,{minute},0,word{minute}\n" for twin in "ab")
    return "id,time,lat,lon,keywords\n" + "".join(rows)


def test_a_query_sees_whole_batches_while_they_arrive(db, ask):
    assert ask("/points", batch(0)) == (200, {"points_added": 2})
    with ThreadPoolExecutor(4) as pool:
        replies = [(pool.submit(ask, "/points", batch(n)), pool.submit(ask, "/similar?id=a")) for n in range(1, 13)]
    for written, read in replies:
        assert written.result() == (200, {"points_added": 2})
        assert read.result()[1][0] == {"query": "a", "rank": 1, "id": "b", "score": 2}
    assert ask("/points", batch(5)) == (200, {"points_added": 0})
    assert list(db.list(["a", "b"])["points"]) == [13, 13]


def test_errors_become_statuses(db, ask):
    assert ask("/similar?id=nobody")[0] == 404
    status, reply = ask("/points", batch(0) + "c,2024-01-01T00:00:00Z,north,0,\n")
    assert status == 400 and ":4: column 'lat'" in reply["error"]
    assert "a" not in db
