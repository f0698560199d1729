"""Values that look like passwords, near a telling name, however the two are joined."""

from collections.abc import Iterator

from commit_miner.redact.search import Span, compiled

_REACH = 200
_STRING = r"""(["'`])((?:(?!\1).)*)\1"""
# A list's item, or a field such as `Default:` or `<value>`, on a line of its own.
_ENTRY = r"""(?imx) ^ [-+]? [ \t]* (?: -[ ] | (?:-[ ])? ["'<]? \w{0,12} (?: value | default )
    ["']? [ ]* [:=>] [ ]* ) ["']? ( [^\s"'<,]+ ) (?= ["']? ,? \r?$ | </ )"""
_LIKE_A_PASSWORD = r"""(?x) (?= .*\d ) (?= .*[a-z] ) (?= .*[A-Z!@#^*] | [\da-f]{20} )
    (?! [$%.+-] | .* (?: \$\w*[a-z]_ | [A-Za-z]\.[A-Za-z] | _[a-z]+_ ) )
    [\w!@#$%^&*+=?~.-]{8,100}"""
_TECHNICAL = r"(?i)sha-?\d|md5|aes-?\d|utf|pkcs|pbkdf|base64|argon|auth|int\d|x509|v\d$"


def find(text: str, position: int) -> Iterator[Span]:
    """Strings on the line at `position`, and entries on the line above and the three below."""
    left, right = max(0, position - _REACH), min(len(text), position + _REACH)
    start = text.rfind("\n", left, position) + 1 or left
    ends = [found.start() for found in compiled("\n").finditer(text, position, right)] + [right]
    above = text.rfind("\n", left, max(left, start - 1)) + 1 or left
    strings = compiled(_STRING).finditer(text, start, ends[0])
    entries = compiled(_ENTRY).finditer(text, above, ends[:4][-1])
    for left, right in [*(one.span(2) for one in strings), *(one.span(1) for one in entries)]:
        value = text[left:right]
        if compiled(_LIKE_A_PASSWORD).fullmatch(value) and not compiled(_TECHNICAL).search(value):
            yield left, right
