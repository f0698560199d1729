"""The result of `missing`: as data, for a terminal, as Markdown and as a page."""
