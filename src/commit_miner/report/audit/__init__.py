"""An audit on a terminal, and in each output format."""
