"""The page without its data: markup, styles and scripts, joined under a strict security policy."""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from string import Template

_HERE = Path(__file__).parent
_STYLES = (
    *("base", "controls", "parts", "overlays"),
    *("layout", "sidebar", "charts", "list", "commit", "diff"),
)
_IMPORT = re.compile(r'^import \{[^}]*\} from "\./(\w+\.js)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def halves() -> tuple[str, str]:
    """What comes before the data, and what comes after."""
    style = "\n".join(_read(f"styles/{name}.css") for name in _STYLES)
    script = "\n".join(_modules("main.js", {}).values())
    policy = (
        "default-src 'none'",
        f"script-src {_digest(script)}",
        f"style-src {_digest(style)}",
        "img-src data:",
        "base-uri 'none'",
        "form-action 'none'",
        "require-trusted-types-for 'script'",
    )
    parts = {"policy": "; ".join(policy), "style": style, "script": script}
    start, end = map(Template, _read("page.html").split("$data\n"))
    return start.substitute(parts), end.substitute(parts)


def _modules(name: str, found: dict[str, str]) -> dict[str, str]:
    """A module after all that it imports. They end up in one scope, so top names must differ."""
    if name not in found:
        source = _read(f"scripts/{name}")
        for imported in _IMPORT.findall(source):
            _modules(imported, found)
        found[name] = _EXPORT.sub("", _IMPORT.sub("", source))
    return found


def _read(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
