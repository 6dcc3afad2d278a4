from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from workbench.cli.commands import Json, Project, opened

app = Typer()


class Kind(StrEnum):
    SPOTTING = "spotting"
    WORDS = "words"
    VQA = "vqa"
    ANLS = "anls"
    CAPTIONS = "captions"


@app.command()
def score(
    kind: Annotated[Kind, Argument(help="What is scored.")],
    truth: Annotated[Path, Argument(help="A TextOCR, TextVQA, ST-VQA, TextCaps or crops file.")],
    predictions: Annotated[Path, Argument(help="A TextOCR or crops file, or a list for EvalAI.")],
    as_json: Json = False,
) -> None:
    """Score predictions as the reference evaluators do. Needs no database."""
    from workbench.cli.scoring import print_scores

    print_scores(kind, truth, predictions, as_json=as_json)


@app.command()
def bounds(
    project: Project,
    vocab: Annotated[
        Path | None, Option(help="A word to a line. Default: the training answers' commonest.")
    ] = None,
    ocr: Annotated[
        list[Path] | None, Option(help="A file of OCR tokens to compare. May be repeated.")
    ] = None,
    split: Annotated[str, Option(help="Only the questions of train, val or test.")] = "",
    as_json: Json = False,
) -> None:
    """How well the project's questions can be answered from its words: the paper's Table 5."""
    with opened():
        from workbench.cli.bounds import print_bounds

        print_bounds(project, vocab, ocr or [], split, as_json=as_json)
