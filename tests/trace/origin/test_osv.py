import json
import random
import re

import pytest

from commit_miner import draft_record, trace_origin
from tests.trace.origin.flaws import FIXED, FIXES, FLAWED, OLD, release
from tests.trace.samples import filler, parser, start_branch


class Evaluator:
    """The "Evaluation" section of the OSV schema, for ranges of type GIT."""

    def __init__(self, repo):
        self.past = {}
        for line in repo.git("rev-list", "--all", "--topo-order", "--reverse", "--parents").split(
            "\n"
        ):
            sha, *parents = line.split()
            self.past[sha] = {"0", sha}.union(*(self.past[parent] for parent in parents))
        listing = repo.git("show-ref", "--tags", "--dereference").split("\n")
        self.tags = {ref[10:].removesuffix("^{}"): sha for sha, ref in map(str.split, listing)}

    def in_order(self, events, draw):
        """Any order in which ancestors come first: the schema settles no more than that."""
        waiting, ordered = [next(iter(event.items())) for event in events], []
        while waiting:
            earlier = {sha: self.past.get(sha, {"0"}) - {sha} for _, sha in waiting}
            ready = [event for event in waiting if earlier[event[1]].isdisjoint(earlier)]
            ordered.append(draw.choice(ready))
            waiting.remove(ordered[-1])
        return ordered

    def is_in_range(self, commit, span, draw):
        is_vulnerable = False
        for kind, sha in self.in_order(span["events"], draw):
            assert kind in ("introduced", "fixed")
            if sha in self.past[commit]:
                is_vulnerable = kind == "introduced"
        return is_vulnerable

    def affected(self, record):
        """The tags that the record calls vulnerable, on which ranges and versions must agree."""
        spans = [span for entry in record["affected"] for span in entry["ranges"]]
        listed = {tag for entry in record["affected"] for tag in entry["versions"]}
        for draw in map(random.Random, range(3)):
            assert listed == {
                tag
                for tag, sha in self.tags.items()
                if any(self.is_in_range(sha, span, draw) for span in spans)
            }
        return sorted(listed)


def affected(repo, *fixes):
    return Evaluator(repo).affected(draft_record(trace_origin(repo, fixes)))


@pytest.mark.parametrize("seed", range(12))
def test_osv_finds_just_the_flawed_releases_in_any_history(repo, seed):
    """Branches fix, undo, move and merge the code at random. Each release's files are the truth."""
    draw = random.Random(seed)
    fixed = draw.choice(list(FIXES.values()))(FLAWED)
    release(repo, "v0.1", {"parser.c": OLD})
    repo.commit("Read headers", {"parser.c": FLAWED})
    files, fixes, truth = {"main": ("parser.c", FLAWED)}, {}, []
    for step in range(1, 25):
        branch, other = draw.choice(list(files)), draw.choice(list(files))
        path, code = before = files[branch]
        action = draw.choice(["fork", "toggle", "toggle", "move", "merge", "wait"])
        parents = [repo.tips[branch]]
        if action == "fork":
            branch = f"branch-{step}"
        elif action == "toggle" or (step > 20 and not fixes):
            code = fixed if code == FLAWED else FLAWED
        elif action == "move":
            path = f"folder{step}/parser.c"
        elif action == "merge" and other != branch:
            parents.append(repo.tips[other])
            path, code = files[draw.choice([branch, other])]
        files[branch] = path, code
        changes = {before[0]: None, "NEWS": str(step)} | {path: code}
        sha = repo.commit(f"Step {step}.", changes, branch=branch, parents=parents)
        if before == (path, FLAWED) and code == fixed and len(parents) == 1:
            fixes.setdefault(branch, sha)
        if draw.random() < 0.6:
            repo.git("tag", f"v1.{step}", sha)
            truth += [f"v1.{step}"] * (code == FLAWED)
    first, *others = fixes.values()
    assert affected(repo, first) == sorted(truth)
    assert affected(repo, first, *others[:2]) == sorted(truth)


def test_fixes_on_separate_branches_are_alternatives(repo, flaw):
    start_branch(repo, "stable", flaw)
    one = release(repo, "v1.2", {"parser.c": FIXED})
    other = release(repo, "v1.1.1", {"parser.c": FIXES["only adds"](FLAWED)}, branch="stable")
    assert affected(repo, one) == ["v1.1", "v1.1.1"]
    assert affected(repo, one, other) == ["v1.1"]


def test_fixes_in_one_history_are_all_needed(repo):
    release(repo, "v1.0", {"parser.c": parser()})
    one = release(repo, "v1.1", {"parser.c": parser(63)})
    other = release(repo, "v1.2", {"parser.c": parser(63, 63)})
    assert affected(repo, one, other) == ["v1.0", "v1.1"]


def test_an_unknown_origin_affects_every_release_before_the_fix(repo, flaw):
    assert affected(repo, release(repo, "v1.2", {"filter.c": filler("filters")})) == [
        "v1.0",
        "v1.1",
    ]


def test_the_record_names_commits_and_advisories_but_no_local_path(repo, flaw, run):
    fix = release(repo, "v1.2", {"parser.c": FIXED}, "修复CVE-2026-1234漏洞")
    undo = repo.commit("Simplify", {"parser.c": FLAWED})
    result = run("origin", repo, fix, "-f", "osv")
    record = json.loads(result.stdout)
    assert (record["id"], record["related"]) == (f"x_MINER-{fix[:12]}", ["CVE-2026-1234"])
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", record["modified"])
    assert [span["events"] for span in record["affected"][0]["ranges"]] == [
        [{"introduced": flaw}, {"fixed": fix}],
        [{"introduced": undo}],
    ]
    assert repo.path.parent.name not in result.stdout
    assert "public URL" in result.stderr

    repo.git("remote", "add", "origin", "https://token@example.com/acme/http.git")
    record = json.loads(run("origin", repo, fix, "-f", "osv").stdout)
    assert record["affected"][0]["ranges"][0]["repo"] == "https://example.com/acme/http"
