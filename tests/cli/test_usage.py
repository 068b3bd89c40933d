"""Arguments, help and the self-tests."""

import re

import pytest

COMMANDS = [
    "ingest",
    "topk",
    "join",
    "matrix",
    "compare",
    "passes",
    "meet",
    "search",
    "cluster",
    "outliers",
    "classify",
    "info",
    "defaults",
    "list",
    "export",
    "delete",
    "check",
    "upgrade",
    "selftest",
]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "name a command"),
        ("frob", "unknown command 'frob'"),
        ("info --frob", "--frob: unknown option"),
        ("info --alpha 1", "--alpha is not an option of info"),
        ("ingest", "needs a file"),
        ("ingest - --columns a,b", "--columns must name lat and lon"),
        ("ingest - --replace --append", "not both"),
        ("delete", "needs an id"),
        ("topk --all --append", "not an option of topk"),
        ("topk", "needs --query"),
        ("topk a", "takes only options"),
        ("topk --all --query a", "or else --all"),
        ("topk --all --id x", "--id says how to read a --query-file"),
        ("topk --all --measure sts --threshold 2.1", "threshold must be from 0 to 2"),
        ("join", "needs --threshold"),
        ("matrix -o x.json", "ends in .npy"),
        ("matrix --format json", "ends in .npy"),
        ("matrix -o x.npy --format csv", "no --format"),
        ("topk --query", "missing argument"),
        *[(f"topk --query a -k {value}", "-k takes") for value in ["0", "-1", "1.5", "x"]],
        *[(f"topk --query a --alpha {value}", "--alpha takes") for value in ["-1", "1.1", "nan", "0,5"]],
        *[
            (f"topk --query a --max-dist {value}", "--max-dist")
            for value in ["0", "-1", "0.9mm", "5ft", "inf", "1e999"]
        ],
        *[(f"topk --query a --device {value}", "is not a device") for value in ["tpu", "gpu:", "gpu:-1"]],
        ("topk --query a --threads 0", "--threads takes"),
        ("info --format xml", "--format takes"),
        ("selftest frob", "no self-test is named 'frob'"),
        ("selftest matmul --size 99999999", "limit of 4096"),
    ],
)
def test_wrong_usage(trajdb, arguments, cause):
    assert cause in trajdb.error(*arguments.split(), status=2)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples_and_the_manual_has_its_options(trajdb, command):
    assert re.search(f"^  {command} ", trajdb.run("--help")[0], re.MULTILINE)
    text = trajdb.run(command, "--help")[0]
    assert f"Examples:\n  trajdb {command}" in text
    manual = "".join(page.read_text() for page in (trajdb.root / "docs").glob("*.md"))
    assert [option for option in re.findall(r"--[a-z-]+", text) if f"`{option}" not in manual] == []


def test_version(trajdb):
    assert re.fullmatch(r"trajdb \d+\.\d+\.\d+\n", trajdb.run("--version")[0])


def test_selftest_without_a_gpu_runs_on_the_cpu_and_says_so(trajdb):
    trajdb.environment["CUDA_VISIBLE_DEVICES"] = ""
    lines = trajdb.run("selftest")[0].splitlines()
    assert lines[0].startswith("device: CPU") and lines[1].startswith("the GPU was not tested: ")
    assert [line.split()[:2] for line in lines[4:]] == [
        [name, "pass"] for name in ["matmul", "sort", "pi", "similarity"]
    ]


@pytest.mark.parametrize("size", [1, 2, 17])
def test_selftest_at_small_sizes(trajdb, size):
    results = trajdb.json("selftest", "--size", size, "--device", "cpu")
    assert [(result["verdict"], result["size"]) for result in results] == [("pass", size)] * 4


def test_the_seed_decides_the_problem(trajdb):
    errors = [trajdb.json("selftest", "pi", "--size", 100000, "--seed", seed)[0]["error"] for seed in (1, 1, 2, 3)]
    assert errors[0] == errors[1] and len(set(errors)) > 1


def test_every_option_that_a_message_mentions_exists(trajdb):
    """A mention of no option would reach the user unspelled, in its double brackets."""
    options = set(re.findall(r"--?([a-z-]+)", "".join(trajdb.run(command, "--help")[0] for command in COMMANDS)))
    sources = "".join(path.read_text() for path in (trajdb.root / "src").rglob("*.[ch]*") if "map" not in path.parts)
    mentioned = {name.replace("_", "-") for name in re.findall(r"⟦(\w+)", sources)}
    assert len(mentioned) > 25 and mentioned <= options
