"""Seeded histories of a fix and a stable branch, which know whether the branch is vulnerable."""

import random
from copy import deepcopy

from commit_miner.review.filters import Filters
from commit_miner.trace.missing.run import missing_fixes
from tests.trace.missing.loose import LooseRepo
from tests.trace.missing.programs import drift, new_program

FIX = "Fix heap buffer overflow in the parser (CVE-2026-1234)\n\nAn attacker could overflow it."
VULNERABLE = (
    *("not picked", "half picked", "only the test", "wrong function", "reverted", "undone"),
    *("merged as ours", "copied before the pick", "one pick for two", "undone after the fork"),
)
SAFE = ("picked", "picked quietly", "squashed", "merged", "landed again", "merged up", "dropped")


class History:
    def __init__(self, path, seed, *, is_vulnerable, most_drift=2):
        """`most_drift` limits the commits of drift between two steps of the story."""
        self.most_drift = most_drift
        self.rng = rng = random.Random(f"{seed} {is_vulnerable}")
        self.repo, self.story = LooseRepo(path), rng.choice(VULNERABLE if is_vulnerable else SAFE)
        self.programs, self.written, self.steps = {"main": new_program(rng)}, {"main": {}}, []
        flawed = [f.origin for f in self.programs["main"].functions() if not f.is_fixed]
        is_double = self.story in ("half picked", "one pick for two") or rng.random() < 0.3
        self.sites = rng.sample(flawed, 1 + is_double)
        self.commit("main", "Start")
        if self.story == "undone after the fork":
            self.set("main", self.sites, FIX)
            self.fork()
            self.drift("stable")
            self.set("stable", self.sites, "Speed up reading", is_fixed=False)
        else:
            self.fork()
            self.drift("stable")
            self.drift("main")
            self.backport(self.fix())
        self.drift("stable")
        self.drift("main")
        sites = self.programs["stable"].functions(*self.sites)
        assert is_vulnerable == any(not function.is_fixed for function in sites)

    def trips_the_gate(self, data_dir):
        backlog = missing_fixes(self.repo, "main", "stable", data_dir=data_dir)
        tripped = backlog.trips(Filters(["security"]))
        return any(commit.review.message == FIX for commit in tripped)

    def fork(self):
        self.repo.point("stable", self.repo.tips["main"])
        self.programs["stable"] = deepcopy(self.programs["main"])
        self.written["stable"] = self.written["main"]

    def fix(self):
        if self.story == "one pick for two":
            first = self.set("main", self.sites[:1], FIX)
            self.set("main", self.sites[1:], FIX)
            return first
        parents = None
        if self.rng.random() < 0.1:
            self.steps.append("fixed in a merge")
            tip = self.repo.tips["main"]
            topic = self.repo.commit("Add news", {"NEWS": "News\n"}, branch="topic", parents=[tip])
            parents = [self.repo.commit("Add notes", {"TODO": "Notes\n"}), topic]
        return self.set("main", self.sites, FIX, extra={"tests/long.txt": "A\n"}, parents=parents)

    def backport(self, fix):
        story, sites, stable = self.story, self.sites, self.programs["stable"]
        message = self.rng.choice([f"{FIX}\n\n(cherry picked from commit {fix})", FIX])
        both = [self.repo.tips["stable"], fix]
        if story in ("half picked", "one pick for two"):
            self.set("stable", sites[:1], message)
        elif story == "only the test":
            self.commit("stable", message, {"tests/long.txt": "A\n"})
        elif story == "wrong function":
            others = [f.origin for f in stable.functions() if f.origin not in sites]
            self.set("stable", others, message)
        elif story == "merged as ours":
            self.commit("stable", "Merge main", parents=both)
        elif story == "merged":
            self.set("stable", sites, "Merge main", parents=both)
        elif story == "picked quietly":
            self.set("stable", sites, "Update")
        elif story == "squashed":
            drift(self.rng, stable, self.rng.choice(stable.functions()))
            self.set("stable", sites, "Sync with upstream")
        elif story == "dropped":
            for function in stable.functions(*sites):
                stable.take(function)
            self.commit("stable", "Drop what we do not use")
        elif story != "not picked":
            copy = deepcopy(stable.functions(sites[0])[0])
            picked = self.set("stable", sites, message)
            self.afterwards(picked, copy)

    def afterwards(self, picked, copy):
        if self.story == "copied before the pick":
            self.programs["stable"].files["compat/old"] = [copy]
            self.commit("stable", "Keep the old reader")
        elif self.story == "merged up":
            self.commit("main", "Merge stable", parents=[self.repo.tips["main"], picked])
        elif self.story != "picked":
            self.drift("stable")
            said = "Simplify" if self.story == "undone" else f"This reverts commit {picked}."
            self.set("stable", self.sites, said, is_fixed=False)
            if self.story == "landed again":
                self.set("stable", self.sites, "Try again")

    def set(self, branch, origins, message, *, is_fixed=True, **details):
        for function in self.programs[branch].functions(*origins):
            function.is_fixed = is_fixed
        return self.commit(branch, message, **details)

    def drift(self, branch):
        program = self.programs[branch]
        for _ in range(self.rng.randint(0, self.most_drift)):
            near = program.functions(*self.sites) if self.rng.random() < 0.8 else []
            kind = drift(self.rng, program, self.rng.choice(near or program.functions()))
            self.steps.append(f"{branch}: {kind}")
            self.commit(branch, f"Tidy up, part {len(self.steps)}")

    def commit(self, branch, message, extra=None, parents=None):
        files = self.programs[branch].render()
        gone = dict.fromkeys(self.written[branch].keys() - files.keys())
        self.written[branch] = files
        files = gone | files | (extra or {})
        return self.repo.commit(message, files, branch=branch, parents=parents)
