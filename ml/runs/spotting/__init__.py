"""Runs of the spotter."""
