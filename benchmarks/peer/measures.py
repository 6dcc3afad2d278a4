"""The work, its checks and its figures. Nothing here knows which product it is given."""

import re
import sys
import time
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from pathlib import Path
from typing import Any

import psutil
import psycopg

from benchmarks.peer import editing
from benchmarks.peer.labels import Labels, text_of
from benchmarks.peer.product import Annotator, Figures, Polygon, Product
from benchmarks.timing import spread
from textocr.word import Word

MEASURES = ("import", "export", "search", "save_one_word", "editor", "calls", "cycles")
_CALLS, _WARM_UP, _ANNOTATORS, _LOAD_SECONDS = 30, 8, 20, 30
# After the warm-up: models that it began to load are ready, and its submissions are being scored.
_START_SECONDS = 4
# None is part of a key in Label Studio's JSON, all of which it searches.
_SEARCHES = ("Coca", "STREET", "COFFEE", "Beer", "HOTEL", "THE", "WINE", "London", "www.", "ING")


def measure(product: Product, labels: Labels, only: Collection[str]) -> Figures:
    """The labels are always imported, so that the rest is timed beside them."""
    durability = ("server_version", "fsync", "synchronous_commit", "full_page_writes")
    settings = {name: _sql(product, f"SHOW {name}") for name in durability}
    figures: Figures = {"set_up": {"version": product.version, "postgresql": settings}}
    for name, found in _measured(product, labels, only):
        print(f"  {name}: {found}", file=sys.stderr)
        figures[name] = found
    return figures


def _measured(
    product: Product, labels: Labels, only: Collection[str]
) -> Iterator[tuple[str, dict[str, Any]]]:
    with product.serving():
        yield "import", _import(product, labels)
    # Started again, so that no memory is left from the import.
    with product.serving():
        if "export" in only:
            yield "export", _export(product, labels)
        if "search" in only:
            yield "search", _search(product, labels)
        if "save_one_word" in only:
            yield "save_one_word", _save_one_word(product, labels)
        if "editor" in only:
            draft = product.draft(labels.edited, labels.photo)
            _settle(product)
            yield from editing.measure(product, draft, labels).items()
        if "calls" in only or "cycles" in only:
            product.queue(len(labels.records), labels.photo)
            _sql(product, "ANALYZE")
        if "calls" in only:
            yield from _calls(product, labels).items()
        if "cycles" in only:
            yield "cycles", _cycles(product, labels)


def _sql(product: Product, statement: str) -> Any:
    place = f"host={product.sockets} port=5432 user=textocr dbname=postgres"
    with psycopg.connect(place, autocommit=True) as connection:
        cursor = connection.execute(statement)
        return cursor.fetchall()[0][0] if cursor.description else None


def _settle(product: Product) -> None:
    """Refresh the planner's statistics, and wait until the server has started and is idle."""

    def used() -> float:
        seconds = 0.0
        for process in product.processes():
            with suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:2])
        return seconds

    _sql(product, "ANALYZE")
    for _ in range(60):
        before = used()
        time.sleep(1)
        if used() - before < 0.1:
            return


def _check(found: Iterable[Polygon], words: Iterable[Word], what: str) -> None:
    given = Counter((word.points, text_of(word)) for word in words)
    wrong = Counter(found)
    wrong.subtract(given)
    assert not any(wrong.values()), f"{what}: {(+wrong).total()} extra, {(-wrong).total()} missing"


def _seconds(product: Product, name: str) -> float:
    return round(sum(product.clock.milliseconds.pop(name)) / 1000, 2)


def _import(product: Product, labels: Labels) -> dict[str, Any]:
    _settle(product)
    product.labels_import(labels.records, labels.photo)
    stored = _sql(product, product.polygons_sql)
    assert stored == labels.polygons, f"{stored} of {labels.polygons} polygons were stored"
    return {"seconds": _seconds(product, "import"), "polygons_stored": stored}


def _peak_mib(process: psutil.Process) -> int:
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) // 1024 if found else 0


def _export(product: Product, labels: Labels) -> dict[str, Any]:
    _settle(product)
    found = product.export()
    peaks = [_peak_mib(process) for process in product.processes()]
    _check(found, (word for record in labels.records for word in record.words or []), "export")
    return {
        "seconds": _seconds(product, "export"),
        "largest_process_peak_mib": max(peaks),
        "all_processes_peak_mib": sum(peaks),
        "polygons_matched": len(found),
    }


def _timed(product: Product, name: str, count: int) -> dict[str, Any]:
    """The last calls: those before them warmed the server."""
    return spread(product.clock.milliseconds.pop(name)[-count:])


def _search(product: Product, labels: Labels) -> dict[str, Any]:
    _settle(product)
    count = labels.scaled(2 * len(_SEARCHES))
    for number in range(2 + count):
        product.search(_SEARCHES[number % len(_SEARCHES)], labels.records)
    return _timed(product, "search", count)


def _save_one_word(product: Product, labels: Labels) -> dict[str, Any]:
    draft, count = product.draft(labels.densest, labels.photo), labels.scaled(_CALLS)
    _settle(product)
    for number in range(2 + count):
        draft.retype(words := labels.retyped(number))
    _check(draft.polygons(), words, "the densest image")
    return {**_timed(product, "save_one_word", count), "polygons": len(words)}


def _calls(product: Product, labels: Labels) -> Figures:
    """One after another, while whatever the product does in the background goes on."""
    person, count = product.annotator("alone", labels.saved), labels.scaled(_CALLS)
    taken = set()
    for number in range(_WARM_UP + count):
        if number == _WARM_UP:
            time.sleep(_START_SECONDS)
        image = person.next()
        person.save(image, number)
        _check(person.open(image), labels.saved[number], "a saved image")
        person.submit(image)
        taken.add(image)
    assert len(taken) == _WARM_UP + count, "an image came twice"
    made = [
        name for name in ("next", "open", "save", "submit") if name in product.clock.milliseconds
    ]
    return {name: _timed(product, name, count) for name in made}


def _cycles(product: Product, labels: Labels) -> dict[str, Any]:
    """Next, open, save and hand in, with no pause, until the time or the images run out."""
    people = [product.annotator(f"annotator{n}", labels.saved) for n in range(_ANNOTATORS)]
    left = iter(range(len(labels.records) - _WARM_UP - labels.scaled(_CALLS)))
    stored = _sql(product, product.polygons_sql)
    taken: list[int] = []
    errors: list[str] = []
    cycles: list[float] = []

    def work(person: Annotator) -> bool:
        """Whether the time ran out first."""
        for number in left:
            if (began := time.perf_counter()) > deadline:
                return True
            try:
                taken.append(image := person.next())
                assert not person.open(image), "a new image has words"
                person.save(image, number % len(labels.saved))
                person.submit(image)
                cycles.append(1000 * (time.perf_counter() - began))
            except (AssertionError, HTTPException, OSError) as error:
                errors.append(repr(error)[:300])
        return False

    started = time.perf_counter()
    deadline = started + labels.scaled(_LOAD_SECONDS)
    with ThreadPoolExecutor(len(people)) as threads:
        timed_out = list(threads.map(work, people))
    seconds = time.perf_counter() - started
    return {
        "per_second": round(len(cycles) / seconds, 2),
        "seconds": round(seconds, 1),
        "ended_by": "time" if any(timed_out) else "images",
        **spread(cycles),
        "polygons_sent": len(cycles) * len(labels.saved[0]),
        "polygons_stored": _sql(product, product.polygons_sql) - stored,
        "given_twice": len(taken) - len(set(taken)),
        "errors": len(errors),
        "first_errors": errors[:3],
    }
