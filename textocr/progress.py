"""Show how far long work has got, on standard error."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Called with a stage, and how much of its total is done. The total is 0 where it is not known.
type Progress = Callable[[str, int, int], None]

_LOOK_SECONDS, _LOG_SECONDS = 1, 10


@contextmanager
def showing(first: str = "") -> Iterator[Progress]:
    """A bar on a terminal. Elsewhere, once the work has proved slow, a line now and then.

    `first` is the stage until another is given.
    """
    with _bar() if sys.stderr.isatty() else _log() as show:
        if first:
            show(first, 0, 0)
        yield show


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress as bars  # servers import this module for its type alone
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn("{task.completed:,}/{task.total:,}"),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=Console(stderr=True), transient=True) as bar:

        def show(stage: str, done: int, total: int) -> None:
            if [task.description for task in bar.tasks] != [stage]:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(stage, total=total or None)
            bar.update(bar.task_ids[0], completed=done)

        yield show


@contextmanager
def _log() -> Iterator[Progress]:
    """From a thread, so that a stage which reports only its start is seen while it lasts."""
    latest, finished = ("", 0, 0), threading.Event()

    def note(stage: str, done: int, total: int) -> None:
        nonlocal latest
        latest = stage, done, total

    def write() -> None:
        logged, logged_at = "", 0.0
        while not finished.wait(_LOOK_SECONDS):
            stage, done, total = latest
            if stage and (stage != logged or time.monotonic() - logged_at > _LOG_SECONDS):
                print(f"{stage} {done}/{total}" if total else stage, file=sys.stderr)
                logged, logged_at = stage, time.monotonic()

    (writer := threading.Thread(target=write, daemon=True)).start()
    try:
        yield note
    finally:
        finished.set()
        writer.join()
