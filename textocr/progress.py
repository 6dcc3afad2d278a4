"""Show how far long work has got, on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

# Called with a stage, and how much of its total is done. The total is 0 where it is not known.
type Progress = Callable[[str, int, int], None]

_QUIET_SECONDS, _LOG_SECONDS = 2, 10


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar on a terminal. Elsewhere, once the work has proved slow, a line now and then."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _logger()
        return
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=console, transient=True) as bar:

        def show(stage: str, done: int, total: int) -> None:
            if [task.description for task in bar.tasks] != [stage]:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(stage, total=total or None)
            bar.update(bar.task_ids[0], completed=done)

        yield show


def _logger() -> Progress:
    started = logged_at = time.monotonic()
    logged = ""

    def log(stage: str, done: int, total: int) -> None:
        nonlocal logged, logged_at
        now = time.monotonic()
        if now - started > _QUIET_SECONDS and (stage != logged or now - logged_at > _LOG_SECONDS):
            print(f"{stage} {done}/{total}" if total else stage, file=sys.stderr)
            logged, logged_at = stage, now

    return log
