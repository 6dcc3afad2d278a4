"""The `textocr` command."""

import signal
import sys
from importlib import import_module

import typer

from textocr.errors import InputError

_SUBJECTS = (
    "serving",
    "demo",
    "data",
    "auditing",
    "reading",
    "training",
    "scoring",
    "backups",
    "working",
    "accounts",
)

app = typer.Typer(
    help="Annotate, audit, export and measure scene-text datasets.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _subject in _SUBJECTS:
    app.add_typer(import_module(f"workbench.cli.commands.{_subject}").app)

_STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def _interrupt(number: int, frame: object) -> None:
    """Unwind once. A second Ctrl-C must not cut the cleaning up short."""
    for other in _STOPS:
        signal.signal(other, lambda *_: None)
    raise KeyboardInterrupt


def main() -> None:
    for number in _STOPS:
        # Under nohup a hang-up stays ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    try:
        app()
    except InputError as error:
        sys.exit(" ".join(str(error).splitlines()))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}" if error.filename else str(error))
