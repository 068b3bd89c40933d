"""Every Python function, option, result field and error of release 0.1.0."""

import datetime

import pandas as pd
import trajdb
import trajdb.dask
from distributed import Client

INGEST_FIELDS = (
    "trajectories_added trajectories_replaced trajectories_extended points_added trajectories_unchanged "
    "rows_without_fix rows_bad rows_at_zero trajectories_too_short files_skipped"
)


def show(title, frame, index=False):
    print(f"> {title}")
    print(frame.to_csv(index=index, lineterminator="\n"), end="")


def show_fields(title, result, names):
    print(f"> {title}")
    print(*(f"{name}={getattr(result, name)}" for name in names.split()))


def show_error(call):
    try:
        call()
    except trajdb.Error as error:
        print(type(error).__name__)


def read(db):
    show_fields("info", db.info(), "trajectories points words first_time last_time alpha max_dist_m")
    print(db.info().format_version >= 1)
    show("list", db.list())
    show("list some", db.list(["art-01", "music-01"], skip_damaged=True, keyword=["opera", "music"]))
    show("list in a box", db.list(bbox=(16.39, 48.2, 16.4, 48.22), since=datetime.date(2024, 1, 1), until="2025-01-01"))
    show("export", db.export("music-30"))
    show("check", db.check())


def search(db):
    for measure in ["sts", "hausdorff", "frechet", "dtw", "lcss", "edr"]:
        show(f"topk by {measure}", db.topk("music-01", 2, measure=measure))
        comparison = db.compare("music-01", "art-01", measure=measure)
        show_fields("compare", comparison, "score spatial textual alpha max_dist_m eps_m deciding_link")
        show("its first links", comparison.links.head(2).round(6))
    show("topk of several", db.topk(["art-01", "food-01"], k=1, alpha=0.3, max_dist="2km", no_idf=True, threads=1))
    show("topk of a shard", db.topk(all=True, k=1, shard=(1, 2), no_prune=True, kernel="fused", gpu_memory="256MiB"))
    show("topk of a file", db.topk(query_file="days.csv", threshold=0.1, measure="lcss", eps=500))
    best = db.topk(pd.DataFrame({"lat": [48.2], "lon": [16.37], "keywords": [{"opera": 2.0}]}), 2, device="cpu")
    show("topk of a frame", best)
    stats = "device device_name kernel threads load_ms query_ms point_pairs point_pairs_scored measure alpha state"
    print([type(best.attrs["stats"][key]).__name__ for key in stats.split()])
    show("join", db.join(0.5))
    show("join with a database", db.join(k=2, with_="other.db", measure="frechet"))
    show("matrix", db.matrix(["art-01", "music-01", "music-30"], measure="dtw"), index=True)
    print(db.score("music-01", "music-30", alpha=1, max_dist=500))
    with Client(processes=False, n_workers=1, dashboard_address=None) as client:
        show("dask topk", trajdb.dask.topk_all(client, "trajdb.db", 1, shards=2, measure="dtw").compute())
        show("dask join", trajdb.dask.join(client, "trajdb.db", 0.5, with_="other.db", shards=2).compute())


def ingest_frames(db):
    visits = pd.DataFrame(
        {
            "who": [7, 7, 7, 7, 7],
            "y": [48.2, 48.21, 48.22, 0, 91],
            "x": [16.37, 16.38, 16.39, 0, 16],
            "when": pd.to_datetime([f"2024-04-03 {clock}" for clock in ["10:00", "10:20", "14:00", "14:01", "14:02"]]),
            "kind": [["opera"], ["art", "museum"], None, None, None],
            "note": ["Café", "", None, "", ""],
        }
    )
    columns = {"id": "who", "lat": "y", "lon": "x", "time": "when", "keywords": "kind", "text": ["note"]}
    cuts = {"split_gap": datetime.timedelta(hours=1), "min_points": 2, "skip_bad": True, "skip_zero": True}
    report = db.ingest(visits, **columns, **cuts)
    show_fields("ingest a frame", report, INGEST_FIELDS)
    print(type(report.notes).__name__)
    with open("bare.csv", "w", encoding="latin1") as file:
        file.write('José,03.04.2024,"48.2,16.3"\nJosé,04.04.2024,"48.3,16.4"\n')
    layout = {"columns": ["id", "time", "at"], "position": "at", "time_format": "%d.%m.%Y", "encoding": "latin1"}
    db.ingest(["bare.csv"], **layout, split_every="day")
    db.ingest(pd.DataFrame({"id": ["route"], "line": ["LINESTRING(16.36 48.2,16.37 48.21)"]}), geometry="line")
    show("export", db.export())


def change(db):
    before = db.state()
    changed = pd.DataFrame({"id": ["art-01"], "lat": [48.2], "lon": [16.4]})
    show_error(lambda: db.ingest(changed))
    show_fields("append", db.ingest(changed, append=True), INGEST_FIELDS)
    show_fields("replace", db.ingest(changed, replace=True), INGEST_FIELDS)
    show_fields("delete", db.delete(["art-02", "food-01"]), "trajectories points")
    print(db.state() != before)


with trajdb.open("other.db") as other:
    ingest_frames(other)
with trajdb.Database("trajdb.db") as db:
    show_fields("ingest a file", db.ingest("days.csv"), INGEST_FIELDS)
    read(db)
    search(db)
    change(db)
    show_error(lambda: db.topk("nobody"))
    show_error(lambda: db.topk("music-01", measure="none"))
    show_error(lambda: db.ingest(pd.DataFrame({"lat": [91], "lon": [0]})))
    show_error(lambda: db.ingest("no-such-file.csv"))
    show_error(lambda: trajdb.open("days.csv").info())
print([issubclass(kind, trajdb.Error) for kind in (trajdb.BusyError, trajdb.GpuError, trajdb.OutOfMemoryError)])
print([kind.__name__ for kind in (trajdb.Comparison, trajdb.DeleteReport, trajdb.Info, trajdb.IngestReport)])
print(db.path, trajdb.__version__.count("."), trajdb.sqlite_extension().rsplit("/", 1)[1])
