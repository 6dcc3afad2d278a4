"""Runs of PixelM4C and its captioner."""
