"""`go.mod`."""

import re
from collections.abc import Iterator

from commit_miner.audit.packages import Package

_VERSION = re.compile(r"v\d[\w.+-]*")


def read_go_mod(text: str) -> Iterator[Package]:
    """Required modules, as `replace` leaves them. One replaced by a folder is the project's own."""
    required, replaced = list[tuple[str, ...]](), dict[tuple[str, ...], tuple[str, ...]]()
    verbs = set[str]()
    for number, verb, words in _directives(text):
        verbs.add(verb)
        if verb == "require":
            if len(words) != 2 or not _VERSION.fullmatch(words[1]):
                raise ValueError(f"line {number} is not a module and its version")
            required.append(words)
        elif verb == "replace":
            if "=>" not in words[1:-1]:
                raise ValueError(f"line {number} is not a replacement")
            replaced[words[: words.index("=>")]] = words[words.index("=>") + 1 :]
    if "module" not in verbs:
        raise ValueError("it has no module line")
    for module in required:
        path, *version = replaced.get(module) or replaced.get(module[:1]) or module
        if version:
            yield Package("golang", path, version[0])


def _directives(text: str) -> Iterator[tuple[int, str, tuple[str, ...]]]:
    block = ""
    for number, line in enumerate(text.splitlines(), 1):
        line = line.partition("//")[0].replace("(", " ( ").replace(")", " ) ")
        match words := tuple(word.strip('"`') for word in line.split()):
            case () | (_, "(", ")"):
                pass
            case (")",):
                block = ""
            case (verb, "("):
                block = verb
            case _:
                yield (number, block, words) if block else (number, words[0], words[1:])
    if block:
        raise ValueError(f"its {block} block is not closed")
