"""A typed client of the workbench's API. See docs/api.md."""

from textocr.client.errors import (
    ClientError,
    Conflict,
    Forbidden,
    Invalid,
    NotFound,
    Refused,
    TaskFailed,
    Unauthorised,
    Unavailable,
)
from textocr.client.project import Project
from textocr.client.results import Export, Run
from textocr.client.site import Client
from textocr.client.work import Job, Review

__all__ = [
    "Client",
    "ClientError",
    "Conflict",
    "Export",
    "Forbidden",
    "Invalid",
    "Job",
    "NotFound",
    "Project",
    "Refused",
    "Review",
    "Run",
    "TaskFailed",
    "Unauthorised",
    "Unavailable",
]
