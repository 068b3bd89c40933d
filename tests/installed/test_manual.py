"""The manual's examples, as written, in a copy of the folders that they name."""

import re
from pathlib import Path

import pytest
import trajdb

PAGES = [
    "README.md",
    "datasets/README.md",
    *(f"docs/{name}.md" for name in ["choosing", "commands", "maps", "python", "safety", "scale", "sql"]),
]


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(db, root, run, page):
    for name in ["datasets", "examples"]:
        Path(name).symlink_to(root / name)
    Path("build").symlink_to(Path(trajdb.sqlite_extension()).parent)
    text = (root / page).read_text()
    commands = re.findall(r"^(?:    |\$ )((?:trajdb|sqlite3|python) .*)", text, re.MULTILINE)
    examples = [["sh", "-c", command] for command in commands if not re.search(r"\.\.\.| A B$", command)]
    for number, (language, code) in enumerate(re.findall(r"```(python|sql|sh)\n(.*?)```", text, re.DOTALL)):
        Path(f"example{number}").write_text(code)
        runner = {"python": "python ", "sql": "sqlite3 -bail trajdb.db < ", "sh": "SLURM_ARRAY_TASK_ID=3 sh "}[language]
        examples.append(["sh", "-c", f"{runner}example{number}"])
    assert examples
    for example in examples:
        run(*example)
