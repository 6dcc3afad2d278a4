"""The database and its files in one file, and back again."""
