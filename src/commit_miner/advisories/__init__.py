"""Security advisories, read from any of their published formats into one form."""
