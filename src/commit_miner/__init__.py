"""Read Git history and say what each commit really is."""

__version__ = "0.1.0"
