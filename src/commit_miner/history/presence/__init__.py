"""Does this tree hold that change? Only the files decide.

with Objects(repository) as objects:
    fix = Change(commit, objects)
    fix.presence_in(objects.tree(release_sha)).state
    fix.presence_in(read_copy("vendor/zlib")).state
"""

from commit_miner.history.presence.change import Change, Evidence, Presence, State
from commit_miner.history.presence.copies import read_copy
from commit_miner.history.presence.objects import Objects
from commit_miner.history.presence.trees import Tree

__all__ = ["Change", "Evidence", "Objects", "Presence", "State", "Tree", "read_copy"]
