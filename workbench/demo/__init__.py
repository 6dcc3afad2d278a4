"""A project of generated scenes, with scripted work at every stage."""
