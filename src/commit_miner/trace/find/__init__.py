"""Which commit fixed an advisory."""
