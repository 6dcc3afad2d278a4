"""Import files into a project. What is wrong is named and left out, and the rest goes in."""

import gc
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from itertools import batched
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotator import tallies
from annotator.importing import matching
from annotator.importing.matching import Arrival
from annotator.importing.photos import photos_store
from annotator.importing.storing import Options, store
from annotator.signals import images_changed
from core.models import Project
from core.projects import project_lock
from textocr.formats import embedded, names, reading, sources
from textocr.formats.record import Findings
from textocr.progress import Progress

_AT_ONCE = 2000


@contextmanager
def _uncollected() -> Iterator[None]:
    """Labels are millions of objects with no cycles, which each collection would walk again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_uncollected()
def import_files(
    *,
    project: Project,
    given: Iterable[sources.Source],
    options: Options,
    progress: Progress,
    preview: bool = False,
) -> dict[str, Any]:
    """Returns the counts of images added or changed and of words added, and the findings.

    A preview is the same work, rolled back, so it cannot disagree with the import.
    """
    findings = Findings()
    with ExitStack() as stack:
        if preview:
            stack.enter_context(transaction.atomic())
            stack.callback(transaction.set_rollback, True)
        files = list(embedded.unpack(given, stack, findings))
        progress("Reading labels", 0, 0)
        labels = [file for file in files if file.suffix not in sources.PHOTO_SUFFIXES]
        records = reading.read_unflagged(labels, findings, options.format)
        of_labels = len(findings.warnings)
        pictures = [file for file in files if file.suffix in sources.PHOTO_SUFFIXES]
        photos = photos_store(pictures, findings, progress, keep_files=not preview)

        stack.enter_context(transaction.atomic())
        project_lock(project.pk)
        arrivals = matching.match(project, photos, records, options.split, findings)
        if new := [arrival.image for arrival in arrivals if arrival.image.pk is None]:
            name = f"{project.batches.count() + 1}: {timezone.now():%Y-%m-%d %H:%M}"
            batch = project.batches.create(name=name)
            for image in new:
                image.batch = batch
        added, counted = Counter(images=0, words=0, questions=0, captions=0), Counter[str]()
        # While PostgreSQL takes the words in.
        flags = stack.enter_context(ThreadPoolExecutor(1)).submit(reading.unsound_flagged, records)
        for number, group in enumerate(batched(arrivals, _AT_ONCE)):
            progress("Checking" if preview else "Storing", number * _AT_ONCE, len(arrivals))
            added.update(store(group, options, findings, counted))
        findings.warnings[of_labels:of_labels] = flags.result()
        _warn_of_unheeded_splits(arrivals, findings)
        matching.warn_of_near_duplicates(project, arrivals, findings)
        images_changed.send(Project, project_id=project.pk)
        tallies.tally_apply(project.pk, counted)
    return {
        **added,
        "recognised": len(arrivals),
        "without_photo": sum(not arrival.image.photo for arrival in arrivals),
        **asdict(findings),
    }


def _warn_of_unheeded_splits(arrivals: Sequence[Arrival], findings: Findings) -> None:
    """A folder's name does not set the split: one called `test` is often all that there is."""
    folders = {a.path.rpartition("/")[0] for a in arrivals if not a.image.split}
    for folder in sorted(folders):
        if (named := names.split_named(folder.split("/"))) in ("val", "test"):
            advice = (
                f"to keep its images in {named}, import it again with that split before exporting"
            )
            findings.warn(folder, f"will be shared among train, val and test; {advice}")
