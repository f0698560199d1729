"""Where a repository comes from: a local directory, or a URL through the clone cache."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from commit_miner.errors import MinerError
from commit_miner.history.clones import Clone
from commit_miner.history.repository import Repository

_URL = re.compile(r"(?P<scheme>https?|ssh|git|file)://(?P<user>[^/]*@)?(?P<rest>.+)", re.I)
_SCP = re.compile(r"(?P<user>[\w.-]+@)?(?P<host>\w[\w.-]+):(?!:|//)(?P<path>.+)")
_CREDENTIALS = re.compile(
    r"(?<=//)[^/\s]*@|^[^/\s@:]*:(?!//)\S*@|^[^/\s]*@(?=[\w.-]+\.[a-z]{2,}[/:])"
)


@dataclass(frozen=True)
class Source:
    """`name` is an absolute path or a URL without credentials: safe to store and show."""

    name: str
    url: str | None = field(default=None, repr=False)
    """The URL as it was typed, credentials included; None for a directory."""
    may_prompt: bool = field(default=True, repr=False)
    """Whether Git may ask a person for a password."""

    @classmethod
    def parse(cls, text: str | os.PathLike[str]) -> "Source":
        text = os.fspath(text)
        # Unlike `Path.is_dir`, this does not raise for a name that is too long.
        if not _URL.fullmatch(text) and os.path.isdir(text):  # noqa: PTH112
            repository = Repository.open(text)
            start = Path(text).resolve()
            top = next((p for p in (start, *start.parents) if (p / ".git").exists()), None)
            is_bare = start.is_relative_to(repository.git_dir) and repository.git_dir.name != ".git"
            return cls(str(repository.git_dir if is_bare or not top else top))
        if url := _URL.fullmatch(text):
            scheme = url["scheme"].lower()
            # An SSH user name picks the account and is no secret; over HTTP it is often a token.
            user = re.sub(r":.*@", "@", url["user"] or "") if scheme == "ssh" else ""
            rest = url["rest"] if scheme == "file" else _trimmed(re.split(r"[?#]", url["rest"])[0])
            return cls(f"{scheme}://{user}{rest}", text)
        if (scp := _SCP.fullmatch(text)) and "@" not in scp["path"]:
            return cls(_trimmed(text), text)
        raise MinerError(
            f"No such directory, and not a Git URL: {without_credentials(text)}",
            "Give a repository's directory, or a URL such as https://github.com/OWNER/REPO.",
        )

    def open(self, clones: Path, *, depth: int | None = None, refresh: bool = True) -> Repository:
        """Open the repository; a URL is first fetched into `clones`.

        A new clone takes only `depth` commits of HEAD. Without `depth` it is made whole.
        """
        if self.url is None:
            return Repository.open(self.name)
        clone = Clone(clones, self.name)
        if refresh:
            clone.fetch(self.url, depth, may_prompt=self.may_prompt)
        return Repository.open(clone.path)

    def is_cloned(self, clones: Path) -> bool:
        return self.url is not None and Clone(clones, self.name).exists()

    def web_url(self, repository: Repository) -> str | None:
        """The project's page on its forge, where the URL or the remote `origin` tells."""
        remote = self.name if self.url else repository.origin or ""
        if (url := _URL.fullmatch(remote)) and url["scheme"].lower() != "file":
            rest = (
                url["rest"]
                if url["scheme"].startswith("http")
                else re.sub(r":\d+/", "/", url["rest"])
            )
            return f"https://{_trimmed(re.split(r'[?#]', rest)[0])}"
        if not url and (scp := _SCP.fullmatch(remote)) and "@" not in scp["path"]:
            return f"https://{scp['host']}/{_trimmed(scp['path']).lstrip('/')}"
        return None


def without_credentials(text: str) -> str:
    """Text that may be a mistyped URL, fit to show. An `@` elsewhere stays."""
    return _CREDENTIALS.sub("", text)


def commit_url(project: str, sha: str) -> str:
    """A commit's page, given its project's page on a forge."""
    return f"{project}/{'commits' if '//bitbucket.org/' in project else 'commit'}/{sha}"


def _trimmed(url: str) -> str:
    return url.rstrip("/").removesuffix(".git")
