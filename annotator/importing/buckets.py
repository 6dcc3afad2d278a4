"""Files to import that are in a bucket."""

from functools import partial
from pathlib import PurePosixPath

from django.conf import settings

from core.places import Place
from textocr.errors import InputError
from textocr.formats.sources import Source, clean_name


def places_allowed(project_id: int) -> list[Place]:
    """Where the operator lets this project's admins read."""
    return [
        place._replace(path=place.path.replace("{project}", str(project_id)))
        for place in settings.IMPORT_PLACES
    ]


def place_check(place: Place, project_id: int) -> None:
    if not (allowed := places_allowed(project_id)):
        raise InputError("No bucket is open for imports. TEXTOCR_IMPORT_FROM names those that are.")
    if not any(folder.holds(place) for folder in allowed):
        raise InputError(f"{place}: choose a folder in {' or '.join(map(str, allowed))}.")
    _refuse_ours(place)


def _is_ours(place: Place) -> bool:
    """There lie every project's photos, and zips with their withheld labels."""
    return bool(settings.STORAGE_PLACE and settings.STORAGE_PLACE.holds(place))


def _refuse_ours(place: Place) -> None:
    if _is_ours(place):
        raise InputError(f"{place}: the workbench's own files cannot be imported.")


def sources_in(place: Place) -> list[Source]:
    """Named, like files on disk, by their paths below the folder given."""
    from core import s3

    _refuse_ours(place)
    found = []
    try:
        for file, size in s3.files_in(place):
            # Not plain is also what a console stores to stand for a folder.
            if file.is_plain and not _is_ours(file):
                name = file.path.removeprefix(place.path) or PurePosixPath(file.path).name
                found.append(Source(clean_name(name), str(file), size, partial(s3.fetch, file)))
    except OSError as error:
        raise InputError(f"{place}: {error.strerror}") from error
    if not found:
        raise InputError(f"{place}: no such file or folder")
    return found
