"""Labelling whole stretches of history: choosing commits, writing batches, reading answers."""
