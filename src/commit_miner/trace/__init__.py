"""Tracing a fix: from advisory to commit, into forks, and back to its origin."""
