"""Characters that are drawn as nothing, and the places where writing really needs them."""

import re
from functools import cache

# Unicode's default ignorable code points, and its annotation marks.
_INVISIBLE = (
    r"[\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    r"\u3164\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a"
    r"\U000e0000-\U000e0fff]"
)
_EMOJI = (
    r"[\xa9\xae\u203c\u2049\u2122\u2139\u2194-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
)
_JOINED = r"[\u0590-\u0dff\u1000-\u109f\u1780-\u17b3\u17b6-\u17ff\u1820-\u18af\ufb1d-\ufdff]"
"""Hebrew, Arabic, Indic and the like, whose spelling uses joiners."""
_UNSPACED = r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]"
"""Thai, Lao, Burmese and Khmer, which part words with a zero-width space."""
_HAN = r"[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
_NEEDED = rf"""
    (?<={_EMOJI}) (?: [\ufe0e\ufe0f]? \u200d (?={_EMOJI}) | [\ufe0e\ufe0f] )
    | (?<=[\d\#*]) \ufe0f (?=\u20e3)  # A keycap.
    | (?<=\U0001f3f4) [\U000e0030-\U000e007a]{{3,6}} \U000e007f  # A region's flag.
    | (?<={_JOINED}) [\u200c\u200d] | [\u200c\u200d] (?={_JOINED})
    | (?<={_UNSPACED}) \u200b (?={_UNSPACED})
    | (?<={_HAN}) [\ufe00-\ufe02\U000e0100-\U000e01ef]
    | (?<=[\u1820-\u18af]) [\u180b-\u180f]  # Mongolian letter forms.
"""


def reveal(text: str) -> str:
    """Spell them out, but for those that shape an emoji or a word of a script that uses them."""
    if text.isascii():
        return text
    return _pattern().sub(lambda match: match[1] or ascii(match[0])[1:-1], text)


@cache
def _pattern() -> re.Pattern[str]:
    return re.compile(f"(?={_INVISIBLE}) (?: ({_NEEDED}) | . )", re.VERBOSE)
