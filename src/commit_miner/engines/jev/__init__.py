"""The engine that has Jev review each commit."""
