"""The engine that has a language model read each commit, in one call."""
