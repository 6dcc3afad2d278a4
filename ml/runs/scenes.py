"""An export, as the plain PyTorch code takes it."""

from functools import partial
from itertools import islice

from django.core.files.storage import default_storage

from annotator.exports import export_records
from annotator.models import Export
from ml.data import Scene


def export_scenes(export: Export, split: str, most: int | None = None) -> list[Scene]:
    """The split's images that have a photo and may be scored."""
    scenes = (
        Scene(
            record.key,
            (item.photo.width, item.photo.height),
            partial(default_storage.open, item.photo.picture_file),
            record.words or [],
            record.questions,
            record.captions,
        )
        for item, record in export_records(export, split)
        if item.photo and not item.leaked
    )
    return list(islice(scenes, most))


def has_photos(export: Export, split: str) -> bool:
    return export.items.filter(split=split, leaked=False).exclude(photo=None).exists()


def export_untrainable(export: Export) -> str:
    """Why nothing can be trained on this export, if so."""
    for split in ("train", "test"):
        if not has_photos(export, split):
            return (
                f"Version {export.number} has no usable photo in its {split} split. Training needs "
                "different photos in train and in test: add accepted images and export again."
            )
    return ""
