"""What can be said of the embedded model without loading it."""

import json
import zlib
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights")
CATEGORIES_FILE = WEIGHTS / "categories.json"


@cache
def model_name() -> str:
    checksum = 0
    for path in sorted(WEIGHTS.glob("*.npz")):
        checksum = zlib.crc32(path.read_bytes(), checksum)
    return f"embedded-{checksum:08x}"


@cache
def judged_categories() -> frozenset[str]:
    return frozenset(json.loads(CATEGORIES_FILE.read_bytes()))
