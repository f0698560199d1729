"""Typed judgments on any text: by Jev when a key is set, else by the offline judge."""
