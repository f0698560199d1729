"""What the ways of finding a credential share."""

import re
from functools import cache

Span = tuple[int, int]

compiled = cache(re.compile)
