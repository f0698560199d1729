"""One reader for each format. Each takes a decoded record and trusts nothing about its shape."""
