"""Signed messages that tell other programs what has happened in a project."""
