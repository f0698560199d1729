"""The embedded engine: features, trained heads and the processes that run them."""
