"""How long work reports on itself."""

from collections.abc import Callable

# Called with the work done, the total, and what is being done. Raising from it stops the work.
Progress = Callable[[int, int, str], None]


def silent(done: int, total: int, doing: str) -> None:
    """Report to nobody."""
