"""Calibration of the local judge: `tasks` gathers labelled rows, and `fit` writes its weights."""
