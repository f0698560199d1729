"""Masking credentials in text before it is sent, stored or shown."""

import re

_URL_PASSWORD = re.compile(r"(://[^/\s:@]+:)[^/\s@]+(?=@)")


def mask(text: str) -> str:
    """`text` with each credential replaced. Line breaks and diff signs stay where they are."""
    return _URL_PASSWORD.sub(r"\1[masked]", text)
