"""Every relative link of the docs leads to a file, and to a heading if it names one."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path


def prose_of(page: Path) -> str:
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page: Path) -> set[str]:
    """As GitHub names them: a heading that comes again gets a number."""
    headings = re.findall(r"^#+ +(.*)", prose_of(page), re.MULTILINE)
    names = Counter(re.sub(r"\]\(.*?\)|[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings)
    return {f"{name}-{number}" if number else name for name, count in names.items() for number in range(count)}


def dead_links(folder: Path, pages: Iterable[Path]) -> list[str]:
    """A link that leaves the folder is dead too."""
    dead = []
    for page in pages:
        for link in re.findall(r"\]\((?![a-z]+:)([^)\s]+)", re.sub(r"`[^`\n]*`", "", prose_of(page))):
            path, _, anchor = link.partition("#")
            target = (page.parent / path if path else page).resolve()
            is_there = target.exists() and target.is_relative_to(folder.resolve())
            if not is_there or (anchor and anchor not in anchors_of(target)):
                dead.append(f"{page.relative_to(folder)}: {link}")
    return dead


def test_dead_links_are_found(tmp_path: Path) -> None:
    page = tmp_path / "page.md"
    page.write_text(
        "# The `--part` flag\n# Twice\n# Twice\n```\n# Code\n```\n"
        "[a](#the---part-flag) [b](page.md#twice-1) [c](https://example.org) `d[0](x)`\n"
        "[e](absent.md) [`f`](page.md#code) [g](..)\n"
    )
    assert dead_links(tmp_path, [page]) == ["page.md: absent.md", "page.md: page.md#code", "page.md: .."]


def test_the_docs_of_the_source(root: Path) -> None:
    pages = [
        *root.glob("*.md"),
        *(page for name in ["docs", "datasets", "tests"] for page in root.glob(f"{name}/**/*.md")),
    ]
    assert root / "docs/internals/testing.md" in pages
    assert dead_links(root, pages) == []


def test_the_installed_docs(root: Path, build: Path, run: Callable[..., str]) -> None:
    run("cmake", "--install", build, "--prefix", "prefix")
    docs = Path("prefix/share/doc/trajdb")
    assert [page for page in root.glob("docs/**/*.md") if not (docs / page.relative_to(root)).exists()] == []
    assert dead_links(docs, docs.rglob("*.md")) == []
