"""Which stored files a database names.

A text column called `file` or `*_file` holds a storage name, and a JSON column called `files` maps
to them. That holds for the models of every release, so a backup needs no list of its own.
"""

from collections.abc import Mapping

from django.db import models

_CACHES = ("annotator_download",)  # any of these can be made again, byte for byte


def names(tables: Mapping[str, type[models.Model]]) -> set[str]:
    found: set[str] = set()
    for model in (model for table, model in tables.items() if table not in _CACHES):
        for field in model._meta.local_concrete_fields:
            values = model._base_manager.values_list(field.attname, flat=True)
            if isinstance(field, models.CharField) and field.name.rpartition("_")[2] == "file":
                found.update(values)
            elif isinstance(field, models.JSONField) and field.name == "files":
                found.update(name for files in values for name in files.values())
    return set(filter(None, found))
