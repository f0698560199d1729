"""Where a flaw came in, and which releases hold it."""
