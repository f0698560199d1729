"""Masking, both ways: the share of gitleaks' positive examples masked, and real lines altered.

python -m benchmarks.masking --gitleaks CHECKOUT [--show] REPOSITORY...
"""

import argparse
import statistics
import subprocess
import time
from pathlib import Path

from benchmarks.gitleaks import examples
from commit_miner.history import Role, role_of
from commit_miner.redact import mask

LARGEST_FILE = 200_000
LEAKED_CHARACTERS = 12


def is_hidden(secret, text):
    """No 12 characters in a row of its random part are left, nor the whole of a short one."""
    masked, size = mask(text), min(len(secret), LEAKED_CHARACTERS)
    return not any(secret[i : i + size] in masked for i in range(len(secret) - size + 1))


def recall(checkout, show):
    by_rule, alone = {}, {}
    for rule, text, secret in examples(checkout):
        by_rule.setdefault(rule, []).append(hidden := is_hidden(secret, text))
        alone.setdefault(rule, []).append(is_hidden(secret, secret))
        if show and not hidden:
            print(f"missed {rule}: {mask(text)[:150]!r}")
    every = [hidden for rule in by_rule.values() for hidden in rule]
    print(
        f"{statistics.mean(every):.1%} of {len(every):,} examples;"
        f" {statistics.mean(map(statistics.mean, by_rule.values())):.1%} with each of"
        f" {len(by_rule)} rules weighing the same;"
        f" {statistics.mean(map(statistics.mean, alone.values())):.1%} with no name or context"
    )


def git(repository, *args, **keywords):
    return subprocess.check_output(["git", "-C", repository, *args], **keywords)


def sources(repository):
    """The text files at HEAD whose role is source."""
    for entry in (
        git(repository, "ls-tree", "-rlz", "HEAD").decode(errors="replace").split("\0")[:-1]
    ):
        about, path = entry.split("\t", 1)
        _, _, blob, size = about.split()
        if size.isdigit() and int(size) < LARGEST_FILE and role_of(path) is Role.SOURCE:
            content = git(repository, "cat-file", "blob", blob)
            if b"\0" not in content:
                yield content.decode(errors="replace")


def altered(name, texts, show):
    start = time.process_time()
    masked = list(map(mask, texts))
    seconds = time.process_time() - start
    pairs = list(zip("\n".join(texts).split("\n"), "\n".join(masked).split("\n"), strict=True))
    changed = [old for old, new in pairs if old != new]
    print(
        f"{name}: {len(changed):,} of {len(pairs):,} lines ({len(changed) / len(pairs):.3%}),"
        f" {sum(map(len, texts)) / seconds / 1e6:.0f} MB a CPU second,"
        f" {seconds / len(texts) * 1e6:.0f} µs a text"
    )
    for line in changed[:: len(changed) // 20 + 1] if show else ():
        print(f"    {line.strip()[:150]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="*")
    parser.add_argument("--gitleaks", type=Path)
    parser.add_argument("--show", action="store_true", help="print misses and altered lines")
    args = parser.parse_args()
    if args.gitleaks:
        recall(args.gitleaks, args.show)
    for repository in args.repositories:
        altered(f"{repository} source", list(sources(repository)), args.show)
        log = git(repository, "log", "-z", "-n5000", "--format=%B").decode(errors="replace")
        altered(f"{repository} messages", log.split("\0"), args.show)


if __name__ == "__main__":
    main()
