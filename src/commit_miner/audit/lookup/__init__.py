"""What is asked of other hosts: a package's repository, and its advisories."""
