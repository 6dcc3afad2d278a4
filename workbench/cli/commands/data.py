from typing import Annotated

from typer import Argument, Option, Typer

from textocr.progress import showing
from workbench.cli.commands import Folder, Format, Json, Paths, Project, opened

app = Typer()


@app.command("import")
def import_(
    project: Project,
    paths: Annotated[
        list[str], Argument(help="Photos and labels: files, folders, zips or s3://BUCKET/FOLDER.")
    ],
    label_format: Format = "",
    labels_as: Annotated[str, Option("--as", help="draft, submitted or accepted.")] = "draft",
    split: Annotated[str, Option(help="Put the images in train, val or test.")] = "",
    preview: Annotated[bool, Option("--preview", help="Say what is found; store nothing.")] = False,
    as_json: Json = False,
) -> None:
    """Add photos and labels to a project, which is created if it is new."""
    with opened():
        from workbench.cli.data import import_paths

        options = {"as": labels_as, "split": split, "format": label_format}
        import_paths(project, paths, options, preview=preview, as_json=as_json)


@app.command()
def export(
    project: Project,
    out: Folder,
    label_format: Annotated[str, Option("--format", help="See docs/formats.md.")] = "textocr",
    version: Annotated[int | None, Option(help="Write this version again; freeze none.")] = None,
    withhold_test: Annotated[
        bool, Option("--withhold-test", help="Leave out test labels.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Freeze the accepted work as a new version, and write it with its photos."""
    with opened():
        from workbench.cli.data import export_folder

        packing = {"format": label_format, "withhold_test": withhold_test}
        export_folder(project, out, packing, version, as_json=as_json)


@app.command()
def convert(
    paths: Paths,
    to: Annotated[str, Option(help="The format to write. See docs/formats.md.")],
    out: Folder,
    label_format: Format = "",
    as_json: Json = False,
) -> None:
    """Rewrite labels, and any photos given with them, in another format. Needs no database."""
    from textocr.formats.conversion import convert
    from workbench.cli import output

    with showing("Converting"):
        result = convert(paths, to, out, label_format)
    output.print_result(result, f"Wrote to {out}", as_json=as_json)


@app.command()
def stats(project: Project, as_json: Json = False) -> None:
    """Count the accepted work, as the TextOCR paper's Table 2 does."""
    with opened():
        from workbench.cli.data import print_statistics

        print_statistics(project, as_json=as_json)
