"""Exports, and the models trained on them."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self
from urllib.parse import urlencode

from textocr.api.data import ExportInfo, ExportStatistics, ImageChange
from textocr.api.models import AskInfo, Report, RunInfo
from textocr.client import transfers
from textocr.client.connection import Connection
from textocr.client.handle import Handle
from textocr.client.transfers import Place


class Run(Handle[RunInfo]):
    def __init__(self, connection: Connection, info: RunInfo) -> None:
        super().__init__(connection, f"/api/runs/{info['id']}/", info)

    def wait(self, timeout: float | None = None) -> Self:
        """Until it has succeeded. It carries on after a `TimeoutError`."""
        self.info = self._connection.wait(self._path, f"Run {self.id}", timeout)
        return self

    def cancel(self) -> None:
        self._post("cancel/")

    def report(self) -> Report:
        return self._get("report/")

    def download_weights(self, to: Place) -> Path:
        return transfers.download(self._connection, f"{self._path}weights/", to)

    def download_file(self, name: str, to: Place) -> Path:
        """One of `info["files"]`."""
        path = f"{self._path}file/?{urlencode({'name': name})}"
        return transfers.download(self._connection, path, to)

    def ask(self, image: str, question: str = "", *, timeout: float | None = None) -> AskInfo:
        """Ask a PixelM4C about an image of its version, by name or id. A captioner takes none."""
        ask = self._post("asks/", {"image": image, "question": question})
        return self._connection.wait(f"/api/asks/{ask['id']}/", "The question", timeout)


class Export(Handle[ExportInfo]):
    @property
    def number(self) -> int:
        return self.info["number"]

    def wait(self, timeout: float | None = None) -> Self:
        self.info = self._connection.wait(self._path, f"Version {self.number}", timeout)
        return self

    def statistics(self) -> ExportStatistics:
        return self._get("statistics/")

    def changes(self, since: int | None = None) -> Iterator[ImageChange]:
        """Since that version, or the one before this."""
        return self._items("changes/", **{"from": since})

    def download(
        self,
        to: Place,
        *,
        format: str = "textocr",
        photos: bool = True,
        withhold_test: bool = False,
        timeout: float | None = None,
    ) -> Path:
        """As a zip, checked against its SHA-256. Calling again resumes a broken download.

        Whatever the format cannot hold is named in a warning.
        """
        packing = {"format": format, "photos": photos, "withhold_test": withhold_test}
        asked = self._post("downloads/", packing, repeatable=True)
        ready = self._connection.wait(f"/api/downloads/{asked['id']}/", "The zip", timeout)
        for remark in ready["skipped"] + ready["warnings"]:
            warnings.warn(f"{remark['file']}: {remark['reason']}", stacklevel=2)
        return transfers.download(self._connection, ready["file"], to, ready["sha256"])

    def train(self, *models: str, preset: str = "small", **options: Any) -> list[Run]:
        """Queue a run of each model, after any that they need. Options are in docs/models.md."""
        queued = self._post("runs/", {"models": models, "preset": preset, "options": options})
        return [Run(self._connection, info) for info in queued["runs"]]
