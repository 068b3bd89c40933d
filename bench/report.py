"""Results as Markdown tables."""

import sys


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_head(title: str, *names: str) -> None:
    print(f"\n## {title}\n")
    print_row(*names)
    print_row(*["---"] * len(names))


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(otherwise)
