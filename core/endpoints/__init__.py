"""The API of projects, members and tokens."""
