from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from ml.runs.experiments import options
from ml.runs.models import Run
from textocr.errors import InputError

type AlphabetSize = Annotated[
    Literal[36, 240], BeforeValidator(lambda v: int(v) if v in ("36", "240") else v)
]


class Options(options.Options):
    alphabet: AlphabetSize | None = None  # the preset's, or that of the weights it starts from

    def base_options(self) -> dict[str, Any] | None:
        wanted = super().base_options()
        return wanted and wanted | ({"alphabet": self.alphabet} if self.alphabet else {})

    def prepare(self, run: Run) -> None:
        super().prepare(run)
        start = run.parent or run.start_file
        if start and self.alphabet not in (None, start.alphabet):
            raise InputError(
                f"alphabet: the weights to start from have {start.alphabet} characters."
            )
