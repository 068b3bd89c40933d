"""The manual's examples, as written, in a copy of the folders that they name."""

import re
from pathlib import Path

import pytest
import trajdb

# For each page, patterns that the output of its examples must hold, with that of the files which they write.
BEST = r"music-01,1,music-30,1\.504417"
SHOWN = {
    "README.md": [r'"role": "member", "id": "art-01", "cluster": 2', r"similarity +pass"],
    "datasets/README.md": [BEST, r"\nmusic-30,2024-07-19T08:15:00Z,.*Haydnhaus"],
    "docs/attributes.md": [
        r"\nmusic-01,1,music-03,1\.392574,13,AT",
        r"a,b,score,a_visitor,b_visitor",
        r"added 300 trajectories with 1661 points to copy\.db",
        r"\nmusic-03\|1\.392574\|AT",
    ],
    "docs/choosing.md": [r"\nart-01,1,art-46,499\.743891", r"score +5566\.764517", r"\nart-01,art-46,499\.743891"],
    "docs/commands.md": [
        r"music-01,1,music-18,1\.611505",
        r"\nart-01,art-47,1\.899939",
        r"'shape': \(300, 300\)",
        r"measure +dtw",
        r"\nmusic-30\|3\|",
    ],
    "docs/groups.md": [
        r"id,cluster,size,medoid\nart-01,",
        r"\n1,[a-z]+-\d+,1\.\d+\n",
        r"\nmusic-01,AT,0\.6000",
        r"\n0\.0733,300,sts,",
        r"stored the best setting",
        r"art-01 \(300, 2\)",
    ],
    "docs/guides/check-ins.md": [
        r'"role": "hit"',
        r"score +1\.701510",
        r"45 of the 300",
        r"medoid,visitor,country,age",
    ],
    "docs/guides/ships.md": [
        r"added 28 trajectories",
        r"dropped 56 stray fixes(?s:.*)dropped 4 trajectories.*\nadded 127 trajectories",
        r"direction\n(route,.*\n){28}(?!route)",
        r"lat,lon\n(barge#.*,tug#.*\n){3}cluster",
    ],
    "docs/guides/service.md": [
        r'"rank":1,"id":"music-(?s:.*)"points_added": 3(?s:.*)"rank":1,"id":"newcomer","score":2\.0}',
        r'"role": "query", "id": "newcomer"',
    ],
    "docs/maps.md": [r'"rank": 1, "id": "music-30"', r'"role": "link"', r'"FeatureCollection"(?s:.*)opera'],
    "docs/measure.md": [r"\nmusic-01,1,palaces-35,854\.227715,0,3"],
    "docs/questions.md": [r"\nroute,family-30,2024-07-27T10:04:35", r"\nart-29,food-13,", r"\nart-03,palaces-11,"],
    "docs/python.md": [
        r"1 +music-30 +1\.504417",
        r"route +family-30",
        r"art-29 +food-13",
        r"a_to_b",
        r"food-11 +market",
        r"id,cluster\nart-01,",
        r"PNG",
    ],
    "docs/safety.md": [r"added 300 trajectories with 1661 points to new\.db"],
    "docs/scale.md": [BEST, r"\nart-01,art-47,1\.899939", r'"state": "[0-9a-f]{16}"', r"art-01 +1 +art-47 +1\.899939"],
    "docs/sql.md": [
        r"music-30\|1\.504417\|Chile",
        r"art-02\|art-35",
        r"\n[a-z]+-\d+\|(same|opposite)\n",
        r"\nChile\|2\n",
        r"08:15:00Z\|Haydnhaus",
        r"\nfamily-30\|2024-07-27T10:04:35(?s:.*)\nart-29\|food-13\|(?s:.*)\|0 1\n",
        r"\n1\.504417\n",
    ],
}


def examples_of(text):
    """Gives each example as a shell command, with the output that the page shows for it, if any."""
    for command, shown in re.findall(
        r"^(?:    |\$ )((?:trajdb|sqlite3|python) .*)\n((?:(?:query|rank|cluster|accuracy) .*\n(?:[\w ].*\n)+)?)",
        text,
        re.MULTILINE,
    ):
        if not re.search(r"\.\.\.| A B$", command):
            yield command, shown
    for number, (language, code) in enumerate(re.findall(r"```(python|sql|sh)\n(.*?)```", text, re.DOTALL)):
        Path(f"example{number}").write_text(code)
        runner = {"python": "python ", "sql": "sqlite3 -bail trajdb.db < ", "sh": "SLURM_ARRAY_TASK_ID=3 sh "}[language]
        yield f"{runner}example{number}", ""


@pytest.mark.parametrize("page", SHOWN)
def test_the_examples_do_what_the_page_says(request, root, run, page, free_port):
    if page != "README.md" and "guides" not in page:
        request.getfixturevalue("db")
    for name in ["datasets", "examples"]:
        Path(name).symlink_to(root / name)
    Path("build").symlink_to(Path(trajdb.sqlite_extension()).parent)
    output = ""
    for command, shown in examples_of(re.sub(r"\b8000\b", str(free_port), (root / page).read_text())):
        before = set(Path().iterdir())
        # A page shows what a terminal gets.
        printed = run("sh", "-c", f"{command} --format table" if shown else f"{command} 2>&1", no_proxy="127.0.0.1")
        assert printed == shown or not shown
        written = [path for path in set(Path().iterdir()) - before if path.is_file()]
        output += printed + "".join(path.read_bytes().decode(errors="replace") for path in sorted(written))
    assert [pattern for pattern in SHOWN[page] if not re.search(pattern, output)] == []
