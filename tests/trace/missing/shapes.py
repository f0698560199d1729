"""What the tests of `missing` share."""

from commit_miner.trace.missing.run import missing_fixes

FIX = "Fix a heap buffer overflow in header parsing (CVE-2026-1234)"
CHECK = ("--from", "main", "--in", "stable")


def stable(repo, message, files, **details):
    return repo.commit(message, files, branch="stable", **details)


def findings(repo, upstream="main", branch="stable", **options):
    commits = missing_fixes(repo, upstream, branch, **options).commits
    return {commit.finding.sha: commit.finding for commit in commits}
