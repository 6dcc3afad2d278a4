from typing import Annotated, Literal

from pydantic import BeforeValidator

from ml.runs import options

type AlphabetSize = Annotated[
    Literal[36, 240], BeforeValidator(lambda v: int(v) if v in ("36", "240") else v)
]


class Options(options.Options):
    alphabet: AlphabetSize | None = None  # the preset's, if not given
