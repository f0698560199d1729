"""Reading advisories."""
