from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage

from core import durable


class DurableStorage(FileSystemStorage):
    """Saving replaces a file whole or not at all, and it is on disk before a row can name it."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_overwrite=True, **options)

    def _save(self, name: str, content: "File[bytes]") -> str:
        path = Path(self.path(name))
        path.parent.mkdir(parents=True, exist_ok=True)
        with durable.writing(path) as file:
            file.writelines(content.chunks())
        return name
