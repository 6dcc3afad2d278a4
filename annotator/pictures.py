"""Stored photos: who may be linked to them, and their pixels."""

from functools import lru_cache

from django.conf import settings
from django.core.files.storage import default_storage
from PIL import Image

from annotator.models import Photo
from core import access
from core.models import Project, Role, User
from textocr import photos


def may_link(user: User, project_id: int) -> bool:
    """A bucket tells when each file was stored, and by that date hidden gold would stand out."""
    return settings.SIGNED_LINKS and not (
        access.role_of(user, project_id) == Role.ANNOTATOR
        and Project(pk=project_id).images.filter(gold="hidden").exists()
    )


def picture_of(photo: Photo) -> Image.Image:
    """Shared among threads, so not to be changed."""
    return (_huge if photos.is_huge((photo.width, photo.height)) else _usual)(photo.picture_file)


def _load(stored: str) -> Image.Image:
    with default_storage.open(stored) as file:
        picture = Image.open(file)
        picture.load()
    return picture


# The last few are kept, as one word of a photo is mostly followed by another.
_usual, _huge = lru_cache(4)(_load), lru_cache(1)(_load)
