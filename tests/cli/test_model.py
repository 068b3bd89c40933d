"""Random runs of changes end as one ingest of what should remain."""

import math
import os
import random
from collections import Counter

import pytest
from second_reader import Database

# A run of changes takes as long as six seeds of the other tests.
SEEDS = math.ceil(int(os.environ.get("TRAJDB_TEST_SEEDS", "18")) / 6)
QUESTIONS = [["export"], ["list"], ["info"], ["topk", "--all", "-k", 4], ["topk", "--all", "--alpha", 0, "-k", 2]]


def in_order(points):
    return sorted(points, key=lambda point: point[0]) if all(point[0] != "" for point in points) else points


def appended(stored, given):
    known, points = Counter(stored), list(stored)
    for point in in_order(given):
        known[point] -= 1
        if known[point] < 0:
            points.append(point)
    return points


def as_csv(trajectories):
    rows = (",".join(map(str, (name, *point))) for name, points in trajectories.items() for point in points)
    return "\n".join(["id,time,lat,lon,keywords,text", *rows, ""])


class Model:
    def __init__(self, trajdb, seed):
        self.trajdb, self.rng, self.stored = trajdb, random.Random(seed), {}
        self.venues = [self.new_place() for _ in range(self.rng.choice([30, 400, 1200]))]

    def new_place(self):
        rng = self.rng
        keywords = " ".join(f"w{rng.randrange(300)}{rng.choice(['', '', ':0.5'])}" for _ in range(rng.randrange(4)))
        return round(48 + rng.random() / 10, 5), 16 + rng.random() / 10, keywords, rng.choice(["", "a Café", "東京都"])

    def points(self, name):
        rng = self.rng
        lacks_times = rng.random() < 0.1
        points = [
            (
                "" if lacks_times and rng.random() < 0.7 else 1700000000 + 60 * rng.randrange(50),
                *(self.new_place() if rng.random() < 0.05 else rng.choice(self.venues)),
            )
            for _ in range(rng.choice([1, 3, 12, 30, 30, 300 if rng.random() < 0.1 else 2]))
        ]
        return points + rng.choices(self.stored.get(name, []) + points, k=rng.randrange(4))

    def change(self, count, action=None):
        rng = self.rng
        action = action or rng.choice(
            ["ingest", "ingest", "--append", "--replace", "delete"] if self.stored else ["ingest"]
        )
        old = rng.sample(sorted(self.stored), min(count, len(self.stored)))
        if action == "delete":
            self.trajdb.run("delete", *old)
            self.stored = {name: points for name, points in self.stored.items() if name not in old}
            return
        new = [name for name in (f"t{rng.randrange(900)}" for _ in range(count)) if name not in self.stored]
        given = {name: self.points(name) for name in new + (old if action != "ingest" else [])}
        unchanged = {name: self.stored[name] for name in old[:1] if action == "ingest"}
        self.trajdb.ingest(as_csv(given | unchanged), *([action] if action != "ingest" else []))
        for name, points in given.items():
            self.stored[name] = in_order(
                appended(self.stored.get(name, []), points) if action == "--append" else points
            )

    def compare(self):
        self.trajdb.run("check")
        if not self.stored:
            assert self.trajdb.rows("export") == []
            return
        (self.trajdb.folder / "fresh.db").unlink(missing_ok=True)
        self.trajdb.ingest(as_csv(self.stored), "--db", "fresh.db")
        for question in QUESTIONS:
            assert self.trajdb.run(*question) == self.trajdb.run(*question, "--db", "fresh.db")


@pytest.mark.parametrize("seed", range(SEEDS))
def test_any_run_of_changes_ends_as_a_fresh_ingest(trajdb, seed):
    model = Model(trajdb, seed)
    kinds, dictionaries = set(), set()
    model.change(120)
    for step in range(1, 61):
        model.change(model.rng.choice([1, 1, 1, 1, 2, 5, 60]))
        if step == 30:
            model.change(len(model.stored) // 2 + 1, "delete" if model.stored else None)
        file = Database(trajdb.database)
        kinds |= {part.kind for part in file.parts}
        dictionaries |= {part.dictionary_id for part in file.parts}
        if step % 20 == 0:
            model.compare()
    assert len(kinds) == 7 and len(dictionaries) > 1, "the run should have had every kind of part, and a rebuild"


def test_deleted_words_no_longer_count(trajdb):
    kept = "id,lat,lon,keywords\na,1,1,x y\nb,1,1,x z\n"
    question = ["topk", "--query", "a", "--alpha", 0]
    trajdb.ingest(kept + "c,1,1,x gone\n" * 9)
    # N = 11, so x weighs 1, and y and z ln(12/2) + 1.
    assert trajdb.rows(*question)[1] == ["a", "2", "b", f"{2 / (1 + (math.log(6) + 1) ** 2):.6f}"]
    trajdb.run("delete", "c")
    # N = 2, so y and z weigh ln(3/2) + 1.
    assert trajdb.rows(*question) == [["a", "1", "b", f"{2 / (1 + (math.log(1.5) + 1) ** 2):.6f}"]]
    assert trajdb.json("info")["words"] == 3
