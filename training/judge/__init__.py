"""Calibration of the offline judge: `tasks` gathers labelled rows, and `fit` writes its weights."""
