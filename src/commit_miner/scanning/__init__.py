"""A scan: its options, its commits, the loop that reviews them, and reading it back."""
