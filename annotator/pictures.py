"""Decoded photos. The last few are kept, as one word of a photo is mostly followed by another."""

from functools import lru_cache

from django.core.files.storage import default_storage
from PIL import Image

from annotator.models import Photo
from textocr import photos


def picture_of(photo: Photo) -> Image.Image:
    """Shared among threads, so not to be changed."""
    return (_huge if photos.is_huge((photo.width, photo.height)) else _usual)(photo.picture_file)


def _load(stored: str) -> Image.Image:
    with default_storage.open(stored) as file:
        picture = Image.open(file)
        picture.load()
    return picture


_usual, _huge = lru_cache(4)(_load), lru_cache(1)(_load)
