"""What a file is for, from its path alone: a repository's attributes could hide code."""

import re
from enum import StrEnum
from functools import cache, lru_cache

from commit_miner.history.secret_files import SECRET_PATH


class Role(StrEnum):
    SOURCE = "source"
    TEST = "test"
    DOCS = "docs"
    LOCKFILE = "lockfile"
    GENERATED = "generated"
    VENDORED = "vendored"
    SECRET = "secret"


# The first match wins, and anything doubtful is source. Paths are matched with a leading slash.
_RULES = (
    (Role.SECRET, SECRET_PATH),
    (Role.VENDORED, r"^/vendor/ | /(node_modules|bower_components|third[_-]party|\.yarn)/"),
    (
        Role.LOCKFILE,
        r"""/(Cargo|Gemfile|Pipfile|Podfile|bun|composer|conan|deno|flake|mix|pdm|pixi|poetry
             |pubspec|rebar|uv|yarn)\.lock$
        | /(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|packages\.lock\.json|go\.sum
           |gradle\.lockfile|Package\.resolved|pylock\.toml)$""",
    ),
    (Role.SOURCE, r"^/\.github/workflows/ | /src/main/ | /(CMakeLists|requirements[^/]*)\.txt$"),
    (
        Role.GENERATED,
        r"""\.min\.(js|css)$ | \.(js|css)\.map$ | \.pb\.(go|cc|h)$ | _pb2(_grpc)?\.pyi?$
        | \.generated\.\w+$ | /__generated__/ | /zz_generated[^/]*$ | ^/dist/.*\.([cm]?js|css)$""",
    ),
    (
        Role.TEST,
        r"""/([Tt]ests?|__tests__|__mocks__|__fixtures__|__snapshots__|testdata|testsuite|e2e)/
        | /spec/.*\.rb$ | \.Tests?/ | /test_[^/]+\.(py|rb|c|cc|cpp|vim)$ | /conftest\.py$
        | [^/]_(test|unittest|spec)\.(go|py|rb|c|cc|cpp|rs|exs|dart|lua)$
        | /t/.*\.t$ | \.phpt$ | [^/]\.(test|spec)\.[cm]?[jt]sx?$ | \.snap$""",
    ),
    (
        Role.DOCS,
        r"""(?i: \.(md|markdown|rst|adoc|asciidoc|rdoc|pod|po|pot)$
            | /(docs?|documentation|man)/.*\.(txt|mdx|[1-9]|man|png|jpe?g|gif|svg|pdf)$
            | /(readme|change-?log|changes|history|news|release[-_]?notes|authors|licen[cs]e|copying
               |notice)([-_][\w.-]+)?\.(txt|textile|org)$
            | /(changelog|changes|release[-_]?notes)\.xml$
            | /(change-?logs?|changes|news|release[-_]?notes|newsfragments|changes-entries)(\.d)?
              /(.*/)?[^/]+\.(txt|bugfix|feature|misc|doc|removal|security)$ )
        | /releasenotes/notes/[^/]+\.yaml$ | /debian/changelog$
        | /(README|CHANGELOG|Change[Ll]og|CHANGES|Changes|HISTORY|NEWS|AUTHORS|CREDITS|THANKS|TODO
           |LICEN[CS]E|COPYING|NOTICE|SECURITY|RELEASE[-_]?NOTES)([-_][\w-]+|[-_.]\d[\d.x]*)?$""",
    ),
)


@lru_cache(maxsize=1 << 15)
def role_of(path: str) -> Role:
    return next((role for role, rule in _rules() if rule.search(f"/{path}")), Role.SOURCE)


@cache
def _rules() -> list[tuple[Role, re.Pattern[str]]]:
    return [(role, re.compile(pattern, re.VERBOSE)) for role, pattern in _RULES]
