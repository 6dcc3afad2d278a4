"""What someone who is handed an export should know about it."""

from django.db import connection
from django.db.models import Count

from annotator import words
from annotator.models import Export, ExportItem, WordRow
from textocr import statistics
from textocr.splits import SPLITS

_SOURCES = {
    WordRow.Source.DRAWN: "Words drawn or last edited here",
    WordRow.Source.IMPORTED: "Words as imported",
    WordRow.Source.SUGGESTED: "Words that a machine suggested and a person accepted or mended",
}


def datasheet(export: Export, *, withheld: bool) -> str:
    """Markdown, with no date or version number: the same labels give the same bytes."""
    columns, totals = export.statistics, export.totals
    rows = [*statistics.TABLE_2, "questions", "captions", "without_photo"]
    sources = _sources(export)
    licences = export.items.values_list("licence").annotate(count=Count("*")).order_by("licence")
    lines = [
        f"# Datasheet: {export.project.name}",
        "",
        f"| | {' | '.join(SPLITS)} | all |",
        "|---|---:|---:|---:|---:|",
        *(
            f"| {row} | {' | '.join(str(c.get(row, 0)) for c in columns.values())} |"
            for row in rows
        ),
        "",
        "`empty` words are illegible, non-Latin or untranscribed. `short` ones have under 3 "
        "characters, `rotated` ones a first edge over 20° from level, `curved` ones over 4 points.",
        "",
        f"- Guidelines in force: version {export.guidelines}. Version 1 is the TextOCR paper's.",
        f"- Images accepted by an auditor: {_share(totals['audited'], totals['images'])}. "
        "The others were imported as accepted, or not drawn for audit.",
        f"- Faults left: {export.faults_left}",
        *(
            f"- {about}: {_share(sources.get(source, 0), totals['words'])}."
            for source, about in _SOURCES.items()
        ),
        f"- Val and test images with a near-duplicate in another split: {totals['leaked']}.",
        f"- Test labels are {'withheld' if withheld else 'included'}.",
        "",
        "## Photo licences",
        "",
        *(f"- {' '.join(name.split()) or 'Not given'}: {count}" for name, count in licences),
    ]
    return "\n".join(lines) + "\n"


def _share(part: int, whole: int) -> str:
    return f"{part} ({part / max(whole, 1):.1%})"


def _sources(export: Export) -> dict[str, int]:
    with connection.cursor() as cursor:
        cursor.execute(
            f"""SELECT source, count(*)
                FROM {ExportItem._meta.db_table} JOIN {WordRow._meta.db_table} USING (job_id)
                WHERE export_id = %s AND {words.AT_REVISION} GROUP BY source""",
            [export.pk],
        )
        return dict(cursor.fetchall())
