"""Hold what the fault benchmark's people were told against what the database has in the end."""

import json
from collections.abc import Iterator
from itertools import combinations

from annotator import words
from annotator.models import Export, Job
from audit.models import Review
from benchmarks.faults_people import Ledger
from ml.runs.models import Run


def violations(ledger: Ledger) -> dict[str, list[str]]:
    return {
        "edits lost or doubled": list(_edits(ledger)),
        "verdicts lost": list(_verdicts(ledger)),
        "jobs with two holders": list(_holders(ledger)),
        "half exports": list(_exports(ledger)),
        "runs without one result": list(_runs(ledger)),
        "unexpected answers": ledger.surprises,
    }


def _edits(ledger: Ledger) -> Iterator[str]:
    """Each revision is one acknowledged batch, and holds just what the batches so far add up to."""
    revisions = dict(Job.objects.filter(batches__isnull=False).values_list("pk", "revision"))
    for job in revisions.keys() | ledger.saved.keys():
        saved = sorted(ledger.saved.get(job, []), key=lambda batch: batch.revision)
        told = [batch.revision for batch in saved]
        if told != list(range(1, revisions.get(job, 0) + 1)):
            yield f"job {job} is at revision {revisions.get(job)}, but {told} were acknowledged"
            continue
        texts: dict[str, str | None] = {}
        for batch in saved:
            texts |= batch.texts
            found = {key: w.text for key, w in words.words_as_of(job, batch.revision).items()}
            if found != {key: text for key, text in texts.items() if text}:
                yield f"job {job} has other words at revision {batch.revision}"
    for job_id, stated in Job.objects.filter(pk__in=revisions).values_list("pk", "word_count"):
        if Job(pk=job_id).word_rows.filter(closed=None).count() != stated:
            yield f"job {job_id} has a word twice, or lacks one"


def _verdicts(ledger: Ledger) -> Iterator[str]:
    stored = dict(Review.objects.values_list("pk", "verdict"))
    for review, verdict in ledger.verdicts.items():
        if stored.get(review) != verdict:
            yield f"review {review} was {verdict}, but is {stored.get(review)!r}"


def _holders(ledger: Ledger) -> Iterator[str]:
    for job, holds in ledger.holds.items():
        for one, other in combinations(holds, 2):
            if one.who != other.who and one.start < other.end and other.start < one.end:
                yield f"job {job} was held by {one.who} and {other.who} at once"


def _exports(ledger: Ledger) -> Iterator[str]:
    """A version's totals, its pins and every zip that was offered of it must agree."""
    for export in Export.objects.order_by("number"):
        pins = dict(export.items.values_list("job", "revision"))
        pinned = {"images": len(pins), "words": sum(map(len, words.words_at(pins).values()))}
        stated = {name: export.totals[name] for name in pinned}
        zips = [counts for number, counts in ledger.offered if number == export.number]
        if export.state != Export.State.SUCCEEDED:
            yield f"version {export.number} is {export.state}: {export.error}"
        elif any(counts != pinned for counts in (stated, *zips)):
            yield f"version {export.number} pins {pinned}, states {stated}, and gave {zips}"


def _runs(ledger: Ledger) -> Iterator[str]:
    """A run may fail only by the documented rule: its worker died three times."""
    for run_id in {*Run.objects.values_list("pk", flat=True), *ledger.results}:
        results = [json.loads(result) for result in ledger.results.get(run_id, ())]
        if len(results) != 1:
            yield f"run {run_id} had {len(results)} results"
            continue
        state, error, metrics, _ = results[0]
        if not (metrics if state == "succeeded" else error.startswith("Its worker died")):
            yield f"run {run_id} is {state}: {error}"
