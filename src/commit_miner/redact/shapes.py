"""Credentials with a shape of their own: services' tokens, URLs, commands and private keys."""

from collections.abc import Iterator

from commit_miner.redact.search import Span, compiled

_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nt]))"
_HAS_DIGIT = r"(?=[\w.~+/-]{0,80}\d)"
_NO_REFERENCE = r"(?![$%{<*`]|\[masked|\#\{)"
_ARGUMENT = rf"""(?:["'](?![ +.]))?{_NO_REFERENCE}([^\s'"`]{{4,}})"""

# Trigger, in lower case: the pattern that starts there, whose group is the credential.
_SHAPES = {
    **dict.fromkeys(("akia", "asia"), _START + r"(A[KS]IA[A-Z0-9]{16})(?![A-Za-z0-9])"),
    "gh": r"(gh[pousr]_[A-Za-z0-9]{20,})",
    "github_pat_": r"(github_pat_\w{22,})",
    "glpat-": r"(glpat-[\w.-]{20,})",
    "xox": r"(xox[abeoprs]-\d[\w-]{9,})",
    "xapp-": r"(xapp-\d-[\w-]{20,})",
    "hooks.slack.com/": r"hooks\.slack\.com/\w{1,12}/([\w/]{20,})",
    "webhook": r"(?i)webhook\w{0,2}/(?:\d{6,24}/)?(?=[\w-]{0,20}\d)([\w-]{30}[\w@/-]*)",
    "q~": r"(?<=\d)(Q~[\w~.-]{30,})",
    "a3-": r"(A3(?:-[A-Z0-9]{5,11}){5,})",
    "/bot": r"/bot(\d{5,16}:[\w-]{30,})",
    **dict.fromkeys(("sk_", "rk_"), _START + r"([sr]k_(?:live|test|prod)_[A-Za-z0-9]{10,})"),
    "whsec_": r"(whsec_[A-Za-z0-9+/=]{20,})",
    "sk-": _START + r"(sk-(?=[\w-]{0,40}[A-Za-z0-9]{16})[\w-]{20,})",
    "aiza": _START + r"(AIza[\w-]{30,})",
    "ya29.": r"(ya29\.[\w.-]{20,})",
    "gocspx-": r"(GOCSPX-[\w-]{20,})",
    "npm_": _START + r"(npm_[A-Za-z0-9]{30,})",
    "pypi-ag": r"(pypi-Ag[\w-]{40,})",
    "hf_": _START + r"(hf_[A-Za-z0-9]{30,})",
    "sg.": _START + r"(SG\.[\w-]{16,32}\.[\w-]{30,})",
    "dckr_pat_": r"(dckr_pat_[\w-]{20,})",
    "hvs.": _START + r"(hvs\.[\w-]{24,})",
    "age-secret-key-1": r"(AGE-SECRET-KEY-1[A-Z0-9]{40,})",
    "eyj": r"(?:(?<!\w)(?<!\w-)|(?<=\\n))(eyJ[\w-]{8,2000}+\.[\w-]{8,}+(?:\.[\w-]*)?)",
    "bearer ": rf"(?i)bearer {_HAS_DIGIT}([\w.~+/-]{{12,}}=*)",
    "authorization": r"(?i)authorization\W{1,8}(?:basic|token) ([\w+/]{12,}=*)",
    # A password may hold `/` and `@`, but on the web digits before a slash are a port.
    "://": rf"""(?x) :// (?: [^/\s:'"\[(]{{0,100}}+ : {_NO_REFERENCE} (?! [\[(] )
        (?! \d{{1,5}} / (?: [a-z./_-]{{0,40}} @ | [^@\s]{{0,200}} [/=?] ) )
        ( [^\s'"@]{{1,256}}+ (?: @ [^/\s'"@,]{{0,80}}+ (?=@) ){{0,4}} )
      | {_HAS_DIGIT} ( [\w-]{{20,256}}+ ) (?: :[\w-]{{0,20}} )? ) @""",
    "curl ": r"""curl (?:[^\n]|(?<=\\)\n){0,200}?(?:-u|--user)[ =]?["']?[^\s:]{1,60}:(?!["'])"""
    + _ARGUMENT,
    "mysql": r"mysql\w{0,5} (?:[^\n|;&]{0,120}? )?-p" + _ARGUMENT,
    "sshpass ": r"sshpass -p ?" + _ARGUMENT,
    " login ": r" login (?:[^\n|;&]{0,120}? )?-p " + _ARGUMENT,
    "redis-cli ": r"redis-cli (?:[^\n|;&]{0,120}? )?-a " + _ARGUMENT,
    "echo ": r"""echo ["']?\w{1,40}:([^\s'"$]{4,100})["']? ?\| ?(?:sudo )?chpasswd""",
    "identified ": r"(?i)identified (?:with \w{1,40} )?by (?=')" + _ARGUMENT,
}

_KEY_MARKER = r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# A long run of base64, or a short one that is a whole line or string. A diff's `+` is no part.
_KEY_LINE = r"""(?mx) (?!^\+) (?<!\\) ([A-Za-z0-9+/]{40,}+=*)
    | (?: ^[-+]?+[ \t]{0,40}+ | ["'] | \\n )
      ( (?=[a-z]{0,39}[A-Z0-9+/=]) [A-Za-z0-9+/]{%d,39}+=*+ ) (?= \r?$ | ["'] | \\[rn] )"""
_LONGEST_KEY = 16_000

_GO_DATA_SOURCE = rf"""\w:{_NO_REFERENCE}([^\s'"]{{4,100}})@tcp\("""
_DATA_BLOCK = r"(?m)^[-+ ]?( {0,8})(?:data|stringData):\r?\n((?:[-+ ]?\1  .*\n?)+)"
_DATA_VALUE = r"""(?m)^[-+]? +[\w.-]+: +["']?(?![$%{<|>]|\[masked)([^\s"']{4,})"""


def find(text: str, lowered: str) -> Iterator[Span]:
    for trigger in filter(lowered.__contains__, _SHAPES):
        match_at, start = compiled(_SHAPES[trigger]).match, lowered.find(trigger)
        while start >= 0:
            if found := match_at(text, start):
                yield found.span(found.lastindex or 0)
            start = lowered.find(trigger, found.end() if found else start + 1)
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)
    if "@tcp(" in text:
        yield from (found.span(1) for found in compiled(_GO_DATA_SOURCE).finditer(text))
    if "kind: Secret" in text:
        yield from _kubernetes_data(text)


def _private_keys(text: str) -> Iterator[Span]:
    """The lines after each BEGIN and before each END: a hunk may show only one of the two."""
    markers = list(compiled(_KEY_MARKER).finditer(text))
    for left, right in zip([None, *markers], [*markers, None], strict=True):
        start, end = left.end() if left else 0, right.start() if right else len(text)
        opens, closes = left and left[1] == "BEGIN", right and right[1] == "END"
        if opens and closes and end - start < _LONGEST_KEY:
            windows, shortest = [(start, end)], 2
        else:
            windows, shortest = [(start, min(end, start + _LONGEST_KEY))] if opens else [], 32
            windows += [(max(start, end - _LONGEST_KEY), end)] if closes else []
        for window in windows:
            for line in compiled(_KEY_LINE % shortest).finditer(text, *window):
                yield line.span(line.lastindex or 0)


def _kubernetes_data(text: str) -> Iterator[Span]:
    """Every value that a Secret holds, whatever its name."""
    ends = [found.start() for found in compiled(r"(?m)^[-+ ]?---").finditer(text)]
    for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
        if compiled(r"kind: Secret\b").search(text, start, end):
            for block in compiled(_DATA_BLOCK).finditer(text, start, end):
                for value in compiled(_DATA_VALUE).finditer(text, *block.span(2)):
                    yield value.span(1)
