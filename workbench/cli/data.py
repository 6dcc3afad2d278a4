"""`import` and `export`."""

from dataclasses import asdict
from pathlib import Path

from annotator import exports, tallies
from annotator.importing import buckets
from annotator.importing.service import import_files
from annotator.importing.storing import Options
from annotator.packaging import Packing, folder_write
from core import activity
from core.places import Place
from core.projects import project_ensure, project_named
from textocr import statistics
from textocr.errors import InputError
from textocr.formats import documents, sources, writing
from textocr.progress import showing
from workbench.cli import output


def _sources_in(path: str) -> list[sources.Source]:
    if path.startswith("s3://"):
        return buckets.sources_in(Place.parse(path))
    return sources.on_disk([Path(path)])


def import_paths(
    name: str, paths: list[str], given: dict[str, str], *, preview: bool, as_json: bool
) -> None:
    options = documents.check(Options, given)
    files = [file for path in paths for file in _sources_in(path)]
    project, created = project_ensure(name=name)
    with showing() as progress:
        result = import_files(
            project=project, given=files, options=options, progress=progress, preview=preview
        )
    if created and (preview or not result["recognised"]):
        project.delete()
    elif result["images"] and not preview:
        counts = f"images: {result['images']:,}, words: {result['words']:,}"
        activity.record(None, f"Imported with `textocr import` ({counts})", project_id=project.pk)
    if result["recognised"] or as_json:
        did = f"{'Would import' if preview else 'Imported'} into {project.name}"
        output.print_result(result, did, as_json=as_json)
    if not result["recognised"]:
        first, *others = result["skipped"] or [
            {"file": paths[0], "reason": "holds no photo or labels"}
        ]
        more = f" (and {len(others)} more)" if others else ""
        raise InputError(f"{first['file']}: {first['reason']}{more}")


def export_folder(
    name: str, folder: Path, given: dict[str, object], number: int | None, *, as_json: bool
) -> None:
    project, packing = project_named(name), documents.check(Packing, given)
    writing.folder_check(folder)
    folder.mkdir(parents=True, exist_ok=True)  # before a version is frozen in vain
    with showing() as progress:
        export = (
            exports.export_frozen(project, number)
            if number is not None
            else exports.export_now(project, progress)
        )
        findings = folder_write(export, packing, folder, progress)
    result = {"export": export.number, **export.totals, **asdict(findings)}
    did = f"Wrote version {export.number} of {project.name} to {folder}"
    output.print_result(result, did, as_json=as_json)


def print_statistics(name: str, *, as_json: bool) -> None:
    table = statistics.table_2(tallies.tally_of(project_named(name).pk))
    if as_json:
        output.print_json(table)
    else:
        print(*(f"{key:<17}{count:>11,}" for key, count in table.items()), sep="\n")
