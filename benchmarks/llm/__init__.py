"""Measuring `--llm` without a hosted API: requests are recorded, answered blind, and replayed."""
