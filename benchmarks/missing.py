"""How well `missing` recognises real backports once their trailers are gone, beside `git cherry`.

    python -m benchmarks.missing REPOSITORY:UPSTREAM:BRANCH ... [--blind] [--errors]

The branch's `cherry picked from` lines are the right answers. It is rebuilt without them, and
without any other commit id, in a temporary repository. `--blind` also drops subjects, authors and
dates. An upstream commit that either tool pairs with a commit that never had a trailer cannot be
checked, and is counted apart.
"""

import argparse
import hashlib
import re
import subprocess
import tempfile
import time
from collections import Counter
from itertools import filterfalse
from pathlib import Path

from commit_miner.history import Repository, read_commits, read_headers
from commit_miner.trace.missing.comparison import compare
from commit_miner.trace.missing.sides import find_sides

FIELDS = "--format=%H%n%T%n%P%n%an <%ae> %at +0000%n%cn <%ce> %ct +0000%n%B"
COMMIT_ID = re.compile(r"\b[0-9a-f]{7,64}\b")
PICKED = re.compile(r"cherry.picked from commit ([0-9a-f]{7,40})")


def git(directory: Path, *args: str, stdin: bytes = b"") -> bytes:
    command = ["git", "-C", str(directory), *args]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def without_ids(message: str) -> str:
    """A message without the lines that name a commit, which often quote its subject too."""
    subject, *body = message.split("\n")
    return "\n".join([COMMIT_ID.sub("", subject), *filterfalse(COMMIT_ID.search, body)])


def rebuild(source: Repository, copy: Path, own: list[str], is_blind: bool) -> dict[str, str]:
    """Write each commit again with its ids removed; return the new sha for each old one."""
    git(copy, "init", "--bare", "--template=")
    (copy / "objects/info/alternates").write_text(f"{source.common_dir / 'objects'}\n")
    new: dict[str, str] = {}
    listing = "".join(f"{sha}\n" for sha in own).encode()
    output = git(copy, "log", "--stdin", "--no-walk=unsorted", "-z", FIELDS, stdin=listing)
    for index, entry in enumerate(_text(output).split("\0")[:-1]):
        sha, tree, parents, author, committer, message = entry.split("\n", 5)
        if is_blind:
            author = committer = f"X <x@example.com> {1_900_000_000 + index} +0000"
        lines = [f"tree {tree}", *(f"parent {new.get(one, one)}" for one in parents.split())]
        text = "Update" if is_blind else without_ids(message)
        raw = "\n".join([*lines, f"author {author}", f"committer {committer}", "", text]).encode()
        new[sha] = hashlib.sha1(b"commit %d\0%s" % (len(raw), raw)).hexdigest()
        (copy / new[sha]).write_bytes(raw)
    listing = "".join(f"{sha}\n" for sha in new.values()).encode()
    git(copy, "hash-object", "-w", "-t", "commit", "--stdin-paths", stdin=listing)
    return new


def right_answers(repository: Repository, own: list[str]) -> dict[str, set[str]]:
    """For each commit with a trailer, the upstream commits that it carries."""
    answers: dict[str, set[str]] = {}
    pairs = [
        (c.sha, name) for c in read_headers(repository, own) for name in PICKED.findall(c.message)
    ]
    found = repository.find_commits([name for _, name in pairs])
    pickers = [sha for (sha, _), source in zip(pairs, found, strict=True) if source]
    for sha, source in zip(
        pickers, read_headers(repository, list(filter(None, found))), strict=True
    ):
        carried = [source.sha]
        if source.parents[1:]:  # A picked merge stands for the commits that it brought in.
            carried = _text(repository.run("rev-list", source.sha, f"^{source.parents[0]}")).split()
        answers.setdefault(sha, set()).update(carried)
    return answers


def cherry(copy: Path, head: str, tip: str, unlabelled: list[str]) -> tuple[set[str], set[str]]:
    """What `git cherry` calls present, and the part of it that rests on unlabelled commits."""
    rows = _text(git(copy, "cherry", tip, head)).splitlines()
    present = {row[2:] for row in rows if row.startswith("-")}

    def patch_ids(shas: list[str]) -> list[list[str]]:
        whole = (c.sha for c in read_commits(Repository.open(copy), shas) if not c.problem)
        listing = "".join(f"{sha}\n" for sha in whole).encode()
        patches = git(copy, "diff-tree", "-p", "--stdin", stdin=listing)
        return [row.split() for row in _text(git(copy, "patch-id", stdin=patches)).splitlines()]

    ids = {patch for patch, _ in patch_ids(unlabelled)}
    return present, {sha for patch, sha in patch_ids(sorted(present)) if patch in ids}


def measure(path: str, upstream: str, branch: str, is_blind: bool, shows_errors: bool) -> None:
    source = Repository.open(path)
    sides = find_sides(source, upstream, source, branch)
    answers = right_answers(source, list(sides.own))
    with tempfile.TemporaryDirectory() as folder:
        new = rebuild(source, Path(folder), list(sides.own), is_blind)
        copy, started = Repository.open(folder), time.process_time()
        findings = compare(find_sides(copy, sides.head, copy, new[sides.tip]))
        seconds = time.process_time() - started
        findings = [f for f in findings if f.sha in sides.offered and f.sha not in sides.merged]
        judged = {finding.sha for finding in findings}
        unlabelled = [new[sha] for sha in sides.own if not answers.get(sha, set()) & judged]
        theirs, unchecked = cherry(Path(folder), sides.head, new[sides.tip], unlabelled)
    truth = judged & set().union(*answers.values())
    ours = {finding.sha for finding in findings if finding.match}
    unchecked |= {finding.sha for finding in findings if finding.match in set(unlabelled)}
    unchecked -= truth
    print(f"{path} {branch}: {len(judged):,} upstream commits in {seconds:.1f} s of CPU,", end=" ")
    print(f"{len(truth)} backports, {len(unchecked)} that cannot be checked")
    for name, said in (("missing", ours - unchecked), ("git cherry", theirs - unchecked)):
        f1 = 2 * len(said & truth) / (len(said) + len(truth))
        print(f"  {name:10} F1 {f1:.3f}, {len(said - truth)} false, {len(truth - said)} missed")
    alarms = [finding for finding in findings if finding.sha in truth and finding.is_lacking]
    print(f"  called lacking though backported: {dict(Counter(f.state for f in alarms))}")
    if shows_errors:
        old = {after: before for before, after in new.items()}
        carrier = {sha: own for own, shas in answers.items() for sha in shas}
        print(" ", Counter(f.state for f in findings), Counter(f.how for f in findings))
        for f in findings:
            if f.sha in (ours - unchecked) ^ truth or f in alarms:
                other = carrier.get(f.sha) or old.get(f.match or "", f.match or "")
                subjects = [c.subject[:60] for c in read_headers(source, [f.sha, other])]
                print(f"  {f.sha[:10]} {other[:10]} {f.state} {f.how}", *subjects, sep=" | ")


def _text(raw: bytes) -> str:
    return raw.decode(errors="replace")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("branches", nargs="+")
    parser.add_argument("--blind", action="store_true")
    parser.add_argument("--errors", action="store_true")
    arguments = parser.parse_args()
    for given in arguments.branches:
        repository, start, end = given.rsplit(":", 2)
        measure(repository, start, end, arguments.blind, arguments.errors)
