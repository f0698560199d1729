"""Where each commit shipped, which other commit is the same change, and who announced it."""
