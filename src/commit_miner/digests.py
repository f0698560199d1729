"""Keys for saved work that may be used again."""

import hashlib

from commit_miner import __version__


def digest(*parts: object) -> int:
    """64 bits that change with the `ascii` of any part, and with each release."""
    whole = hashlib.sha256(ascii((__version__, *parts)).encode()).digest()
    return int.from_bytes(whole[:8], signed=True)
