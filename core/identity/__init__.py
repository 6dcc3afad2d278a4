"""Signing in, one-time links, and looking after accounts."""
