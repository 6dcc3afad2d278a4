"""Runs of the four word recognisers."""
