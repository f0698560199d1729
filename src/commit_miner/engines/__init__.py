"""Commits in, reviews out: the embedded model, Jev, and a cascade of two engines."""
