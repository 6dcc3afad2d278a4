"""Places in S3 buckets, written `s3://bucket/folder`."""

import re
from typing import NamedTuple, Self

from textocr.errors import InputError


class Place(NamedTuple):
    bucket: str
    path: str  # of a folder or a file, with no slash at either end; empty for the whole bucket

    @classmethod
    def parse(cls, url: str) -> Self:
        found = re.fullmatch(r"s3://([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])(?:/(.{0,900}?)/?)?", url)
        if not (found and url.isprintable() and (place := cls(found[1], found[2] or "")).is_plain):
            raise InputError(f"{url}: expected s3://BUCKET/FOLDER, with no empty, . or .. part.")
        return place

    @property
    def is_plain(self) -> bool:
        """If not, a server that tidies paths could take it for another place."""
        return not self.path or {"", ".", ".."}.isdisjoint(re.split(r"[/\\]", self.path))

    def holds(self, other: "Place") -> bool:
        below = not self.path or f"{other.path}/".startswith(f"{self.path}/")
        return other.bucket == self.bucket and below

    def __str__(self) -> str:
        return f"s3://{self.bucket}/{self.path}".removesuffix("/")
