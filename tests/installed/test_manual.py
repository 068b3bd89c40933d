"""The manual's examples, as written, in a copy of the folders that they name."""

import re
import sys
from pathlib import Path

import pytest
import trajdb

PAGES = [
    "README.md",
    "datasets/README.md",
    *(f"docs/{name}.md" for name in ["choosing", "commands", "maps", "python", "safety", "sql"]),
]


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(db, root, run, page):
    for name in ["datasets", "examples"]:
        Path(name).symlink_to(root / name)
    Path("build").symlink_to(Path(trajdb.sqlite_extension()).parent)
    text = (root / page).read_text()
    commands = re.findall(r"^(?:    |\$ )((?:trajdb|sqlite3|python) .*)", text, re.MULTILINE)
    examples = [["sh", "-c", command] for command in commands if not re.search(r"\.\.\.| A B$", command)]
    examples += [[sys.executable, "-c", code] for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL)]
    for script in re.findall(r"```sql\n(.*?)```", text, re.DOTALL):
        Path("example.sql").write_text(script)
        examples.append(["sqlite3", "-bail", "trajdb.db", ".read example.sql"])
    assert examples
    for example in examples:
        run(*example)
