"""One experiment from start to end: gather the data, train, and test on every set."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ml import device, weights
from ml.data import Outcome, Scene, Watcher
from ml.presets import PRESETS, Phases, RecogniserPreset, SpotterPreset
from ml.runs.experiments import data, scores
from ml.runs.experiments.options import Options, name_of
from ml.runs.experiments.rivals import Marker, rivals, start_of
from ml.runs.models import Run
from textocr.metrics.marks import Marks

# Given the train and val scenes and the starting weights; returns the trained ones, and facts.
type Fit = Callable[[Sequence[Scene], Sequence[Scene], bytes | None], tuple[bytes, dict[str, str]]]

_EXAMPLES, _MOST_NAMED = 6, 10


def settings[Preset: (SpotterPreset, RecogniserPreset)](
    phases: Phases[Preset], options: Options
) -> Preset:
    preset = phases.base if options.base else phases.tuning if options.start else phases.fresh
    preset = replace(preset, schedule=preset.schedule.lasting(options.steps, options.minutes))
    return preset if options.synthetic is None else replace(preset, synthetic=options.synthetic)


def follow(run: Run, fit: Fit, marker: Marker, watcher: Watcher, *, origin: str) -> Outcome:
    """`origin` is what the model starts from when it has no trained weights."""
    most = PRESETS[run.preset].max_images
    started_from, start = start_of(run)
    sources = [] if run.is_base else [run.export, *run.mixed.order_by("pk")]
    seen = data.fingerprints(sources) | (weights.seen(start) if start else set())
    # Before training, so that a test set which is refused costs no time.
    tests = [data.test_set(e, seen, most) for e in (run.export, *run.tested_on.order_by("pk"))]
    tests = [test for test in tests if test.images]
    train, val = (data.learning(sources, split, most) for split in ("train", "val"))
    trained, facts = fit(train, val, start)

    mark, reports, examples = marker.trained(trained), [], []
    for test in tests:
        marks = mark(test.scenes, watcher, "Testing")
        reports.append(_report(run, test, marks, marker, watcher))
        if test.export == run.export:
            examples = list(map(scores.example, test.images[:_EXAMPLES], marks))
    each = {report["name"]: scores.metrics(report["scores"]) for report in reports}
    tested = sum(len(test.images) for test in tests)
    return Outcome(
        weights.with_seen(trained, seen),
        metrics={**next(iter(each.values()), {}), "tests": each},
        facts={
            "Trained on": ", ".join(map(name_of, sources)) or "generated text alone",
            "Images": f"{len(train):,} train, {len(val):,} val, {tested:,} test",
            "Started from": started_from or origin,
            "Device": device.describe(),
            **facts,
        },
        examples=examples,
        report={"tests": reports},
    )


def _report(
    run: Run, test: data.TestSet, marks: list[Marks], marker: Marker, watcher: Watcher
) -> dict[str, Any]:
    ours = {image.scene.key: marked for image, marked in zip(test.images, marks, strict=True)}
    comparisons = []
    for rival in rivals(run, test, marker):
        if scenes := [image.scene for image in rival.images]:
            theirs = rival.mark(scenes, watcher, "Comparing")
            changes = scores.changes(theirs, [ours[scene.key] for scene in scenes])
            about = {"role": rival.role, "name": rival.name, "url": rival.url}
            comparisons.append({**about, "images": len(scenes), "scores": changes})
    return {
        "name": name_of(test.export),
        "images": len(test.images),
        "words": sum(v.kind != "extra" for marked in marks for v in marked.verdicts),
        "refused": len(test.refused),
        "refused_names": test.refused[:_MOST_NAMED],
        "scores": scores.estimates(marks),
        "comparisons": comparisons,
        "breakdown": scores.breakdown(test.images, marks),
        **{kind: scores.gallery(test.images, marks, kind) for kind in ("missed", "misread")},
    }
