"""What a run learns from and what it is tested on, kept apart."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from annotator.models import Export, ExportItem
from ml.data import Scene
from ml.runs.experiments.options import name_of
from ml.runs.scenes import export_scenes
from textocr.errors import InputError
from textocr.splits import group_near_duplicates


class TestImage(NamedTuple):
    scene: Scene
    name: str
    fingerprint: int
    annotator: str
    assisted: bool  # its annotator saw a machine's words
    url: str


@dataclass(frozen=True)
class TestSet:
    export: Export
    images: list[TestImage]
    refused: list[str]  # names of the images that were learnt from

    @property
    def scenes(self) -> list[Scene]:
        return [image.scene for image in self.images]


def learning(exports: list[Export], split: str, most: int | None) -> list[Scene]:
    """A photo that several exports hold counts once, with the labels of the first."""
    scenes: dict[int, Scene] = {}
    for export in exports:
        photos = dict(export.items.filter(split=split).values_list("key", "photo"))
        given = {photos[scene.key]: scene for scene in export_scenes(export, split, most)}
        scenes |= {photo: scene for photo, scene in given.items() if photo not in scenes}
    return list(scenes.values())


def fingerprints(exports: list[Export]) -> set[int]:
    """Of the photos that are trained on, or on which choices are made."""
    items = ExportItem.objects.filter(export__in=exports, leaked=False).exclude(split="test")
    return set(items.exclude(photo=None).values_list("photo__fingerprint", flat=True))


def unseen(images: list[TestImage], seen: Collection[int]) -> list[TestImage]:
    """Those that are none of these photos, nor a near-duplicate of one."""
    groups = group_near_duplicates([*seen, *(image.fingerprint for image in images)])
    spoilt, own = set(groups[: len(seen)]), groups[len(seen) :]
    return [image for image, group in zip(images, own, strict=True) if group not in spoilt]


def test_set(export: Export, seen: Collection[int], most: int | None) -> TestSet:
    items = export.items.filter(split="test").select_related("photo", "job__assignee")
    by_key, images = {item.key: item for item in items}, []
    for scene in export_scenes(export, "test", most):
        item = by_key[scene.key]
        job, photo = item.job, item.photo
        assert photo
        by = job.assignee.username if job.assignee else ""
        images.append(
            TestImage(scene, item.name, photo.fingerprint, by, job.assisted, job.get_absolute_url())
        )
    fair = unseen(images, seen)
    if images and not fair:
        raise InputError(
            f"Cannot test on {name_of(export)}: this run, or one that it started from, learns "
            f"from every test image there, such as {images[0].name}."
        )
    kept = {image.scene.key for image in fair}
    return TestSet(export, fair, [image.name for image in images if image.scene.key not in kept])
