"""What a labelling model is shown of a commit, and the commits that need no reading."""

import re
from collections.abc import Iterator

from commit_miner.history import Commit, FileChange, Role

MESSAGE_CHARACTERS = 480
DIFF_CHARACTERS = 1700
_FILES = 5
_LINE_CHARACTERS = 140
_BUILD = re.compile(
    r"""^\.(github|circleci|gitlab|ci|devcontainer|husky|changeset|vscode|idea)/ | ^ci/
    | (^|/)( \.[^/]*(ignore|attributes|config|rc|\.ya?ml|\.json|\.toml|-version) | \.mailmap
        | (package|composer|renovate|tsconfig[^/]*)\.json | go\.(mod|work) | Cargo\.toml | pom\.xml
        | (pyproject|[^/]*versions)\.toml | setup\.cfg | tox\.ini | [^/]*requirements[^/]*\.(txt|in)
        | Gemfile | [^/]*\.(gemspec|gradle|gradle\.kts|csproj|props) | gradle[^/]*\.properties
        | appveyor\.yml | Jenkinsfile | pnpm-workspace\.yaml | CODEOWNERS )$""",
    re.VERBOSE,
)
_TRAILER = re.compile(
    r"^\s*(signed-off-by|co-authored-by|reviewed-by|change-id|\(cherry picked)\b.*\n?",
    re.IGNORECASE | re.MULTILINE,
)


def source_files(commit: Commit) -> list[FileChange]:
    code = (Role.SOURCE, Role.VENDORED, Role.GENERATED)
    return [file for file in commit.files if file.role in code and not _BUILD.search(file.path)]


def type_by_rule(commit: Commit) -> str | None:
    """The type of a commit that touches only docs, tests, CI or manifests. It fixes no flaw."""
    if source_files(commit):
        return None
    roles = {file.role for file in commit.files}
    if Role.TEST in roles:
        return "test"
    return "docs" if roles == {Role.DOCS} else "build"


def excerpt(commit: Commit) -> str:
    """The start of the message and of the source diff, which the files share."""
    message = re.sub(r"\s*\n\s*", "\n", _TRAILER.sub("", commit.message)).strip()
    message = message.replace("###", "#")[:MESSAGE_CHARACTERS]
    files = sorted(source_files(commit), key=lambda f: (f.role != Role.SOURCE, not f.patch))
    diffs = [_diff(file) for file in files[:_FILES]]
    room = DIFF_CHARACTERS
    for left, index in enumerate(sorted(range(len(diffs)), key=lambda i: len(diffs[i]))):
        share = room // (len(diffs) - left)
        if len(diffs[index]) > share:
            diffs[index] = diffs[index][:share].rpartition("\n")[0] + " …"
        room -= len(diffs[index])
    others = len(commit.files) - len(diffs)
    text = "\n".join([message, *diffs, *[f"({others} more files)"] * (others > 0)])
    return text.replace("\0", "")  # A reader would take the batch for a binary file.


def _diff(file: FileChange) -> str:
    return "\n".join([f"--- {file.path} +{file.added} -{file.removed}", *_lines(file)])


def _lines(file: FileChange) -> Iterator[str]:
    """Changed lines, unindented, with one line of context."""
    for hunk in file.hunks():
        yield f"@@ {hunk.function[:50]}".strip()
        lines = [line for line in hunk.lines() if line.text.strip()]
        for index, line in enumerate(lines):
            if any(near.sign != " " for near in lines[max(index - 1, 0) : index + 2]):
                yield line.sign + " ".join(line.text.split())[:_LINE_CHARACTERS]
