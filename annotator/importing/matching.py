"""Decide which image each photo and each label record belongs to. Nothing is saved here."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from annotator.models import Image, Photo
from core.models import Project
from textocr import splits
from textocr.errors import InputError
from textocr.formats import frames, names, pairing
from textocr.formats.names import NameIndex
from textocr.formats.record import Findings, Record
from textocr.formats.sources import Source


@dataclass(eq=False)
class Arrival:
    """What this import brings for one image. A new image has no primary key yet."""

    image: Image
    path: str  # of its photo if that came too, else the image's own
    photo: Photo | None = None  # only if the image had none
    records: list[Record] = field(default_factory=list)


def match(
    project: Project,
    photos: Sequence[tuple[Source, Photo | None]],
    records: Iterable[Record],
    split: str,
    findings: Findings,
) -> list[Arrival]:
    """Labels go to a photo that came with them if there is one, else to an image already there."""
    paired = pairing.by_photo(records, (source for source, _ in photos), findings)
    catalogue = _Catalogue(project, [source for source, photo in photos if photo], split, findings)
    for source, photo in photos:
        if photo:
            catalogue.add_photo(source, photo, paired[source])
        else:
            for record in paired[source]:
                findings.skip(record.file, f"its photo {source.name} could not be used")
    for record in paired[None]:
        try:
            catalogue.image_of(record).records.append(record)
        except InputError as error:
            findings.skip(record.file, error)
    return list(catalogue.arrivals.values())


def warn_of_near_duplicates(
    project: Project, stored: Sequence[Arrival], findings: Findings
) -> None:
    """Name each new photo that looks like an earlier one. Freezing keeps them in one split."""
    paths = {arrival.image.pk: arrival.path for arrival in stored if arrival.photo}
    if not paths:
        return
    with_photos = project.images.exclude(photo=None).order_by("pk")
    images = list(with_photos.values_list("pk", "name", "photo__fingerprint"))
    images.sort(key=lambda image: image[0] in paths)
    groups = splits.group_near_duplicates([fingerprint for _, _, fingerprint in images])
    firsts: dict[int, tuple[int, str]] = {}
    for (pk, name, _), group in zip(images, groups, strict=True):
        first, twin = firsts.setdefault(group, (pk, name))
        if pk != first and pk in paths:
            findings.warn(paths[pk], f"looks the same as {twin}; both are kept")


def _in_other_folders(one: str, other: str) -> bool:
    """As a/1 and b/1 are, and set/a/1 and a/1 are not."""
    folders = (PurePosixPath(name).parent.parts[::-1] for name in (one, other))
    return any(a != b for a, b in zip(*folders, strict=False))


class _Catalogue:
    """The project's images, and those that this import adds."""

    def __init__(
        self, project: Project, sources: list[Source], split: str, findings: Findings
    ) -> None:
        self._project, self._split, self._findings = project, split, findings
        images = list(project.images.select_related("photo").order_by("pk"))
        self._by_key = {image.key: image for image in images}
        self._by_name = NameIndex((image.path, image) for image in images)
        self._waiting = NameIndex((image.path, image) for image in images if not image.photo)
        self._by_photo = defaultdict(list)
        for image in images:
            self._by_photo[image.photo_id].append(image)
        self._sources = NameIndex((source.path, source) for source in sources)
        self._new_without_photo: dict[str, Image] = {}
        self.arrivals: dict[str, Arrival] = {}

    def add_photo(self, source: Source, photo: Photo, records: list[Record]) -> None:
        key = names.given_key(*(record.key for record in records), names.stem(source.name))
        image = self._holding(source, photo, key) or self._waiting_for(source, photo, key)
        if image is None:
            image = self._new(source.name, source.path, key, photo.sha256)
        arrival = self.arrivals.setdefault(image.key, Arrival(image, source.path))
        arrival.records += records
        if not image.photo:
            arrival.photo = image.photo = photo
            image.name, image.path = source.name, source.path
            self._by_photo[photo.pk].append(image)

    def _holding(self, source: Source, photo: Photo, key: str) -> Image | None:
        """The image that already has this photo: imported before, or coming back in an export."""
        keyed = self._by_key.get(key)
        if keyed and keyed.photo and keyed.photo.picture_file == photo.picture_file:
            return keyed
        twins = self._by_photo[photo.pk]
        named = [image for image in twins if image.name == source.name]
        # The same file, given before from a folder higher up or lower down.
        moved = [
            image
            for image in twins
            if image.key not in self.arrivals
            and (image.name.endswith(f"/{source.name}") or source.name.endswith(f"/{image.name}"))
        ]
        return next(iter(named + moved), None)

    def _waiting_for(self, source: Source, photo: Photo, key: str) -> Image | None:
        """The image whose labels came before this photo."""
        try:
            image = self._by_key.get(key) or self._waiting.find(source.path)
            if not image or image.photo or self._sources.find(image.path) not in (source, None):
                return None
            frames.check_size(image.size, photo)
            self._check_split(image, key, self._split)
        except InputError as error:
            self._findings.warn(source.path, f"added without the labels that were waiting: {error}")
            return None
        return image

    def image_of(self, record: Record) -> Arrival:
        key, path = names.given_key(record.key, names.stem(record.name)), names.record_path(record)
        image = self._by_key.get(key) or self._new_without_photo.get(names.bare(path))
        if image is None and (image := self._by_name.find(path)):
            if (
                not image.photo
                and record.words is not None
                and _in_other_folders(image.name, record.name)
            ):
                image = None
            else:
                self._check_split(image, key, self._split or record.split)
        if image is None:
            image = self._new_without_photo[names.bare(path)] = self._new(record.name, path, key)
        return self.arrivals.setdefault(image.key, Arrival(image, image.path))

    def _check_split(self, image: Image, key: str, split: str) -> None:
        """A name alone must not carry test labels into training."""
        if image.key != key and split and image.split not in ("", split):
            raise InputError(f"{image.name} is in {image.split}, and this namesake is for {split}")

    def _new(self, name: str, path: str, key: str, salt: str = "") -> Image:
        key = names.free_key(key, f"{name}\n{salt}", self._by_key)
        self._by_key[key] = Image(project=self._project, key=key, name=name, path=path)
        return self._by_key[key]
