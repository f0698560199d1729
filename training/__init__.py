"""Training the embedded model. `python -m training --help` starts here."""
