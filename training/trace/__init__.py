"""Fitting the weights that `find` and `origin` rank by."""
