"""What differs between families of models. Each is a package here, with the same parts:

    options.py    `Options`, a subclass of `ml.runs.options.Options`
    report.py     `summary(run)`, lines for the terminal; `context(run)`, for its report template;
                  `READERS`, the lowest role that may open the run's page
    training.py   `train(run, options, watcher) -> Outcome`; only workers import it

and the templates `runs/<family>/options.html`, `scores.html` and `report.html`.
"""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

from ml.runs.models import Run
from ml.runs.options import Options
from textocr.errors import InputError
from textocr.formats import documents

NAMES = tuple(dict.fromkeys(Run.FAMILIES.values()))


def part(family: str, name: str) -> Any:
    return import_module(f"ml.runs.{family}.{name}")


def options_type(family: str) -> type[Options]:
    kind: type[Options] = part(family, "options").Options
    return kind


def options_of(run: Run) -> Options:
    return options_type(run.family).model_validate(run.options)


def options_share(families: Iterable[str], given: Mapping[str, Any]) -> dict[str, Options]:
    """`key` goes to each of these families that has it, and `family.key` to that one alone.

    A blank value, as forms send, means the default.
    """
    kinds = {family: options_type(family) for family in families}
    shares: dict[str, dict[str, Any]] = {family: {} for family in kinds}
    for name, value in given.items():
        only, _, key = name.rpartition(".")
        if only in NAMES and only not in kinds:
            continue
        takers = [f for f, kind in kinds.items() if only in ("", f) and key in kind.model_fields]
        if not takers:
            known = sorted({key for kind in kinds.values() for key in kind.model_fields})
            raise InputError(f"Unknown option {name}; choose from {', '.join(known)}.")
        for family in takers if value != "" else ():
            shares[family][key] = value
    return {family: documents.check(kinds[family], share) for family, share in shares.items()}
