"""Writing LightGBM's trees as the arrays that `Forest` reads."""

from collections import deque

import lightgbm
import numpy as np

from commit_miner.engines.embedded.bags import Arrays


def export(booster: lightgbm.Booster, prefix: str) -> Arrays:
    roots, nodes, depth = [], [], 0
    for tree in booster.dump_model()["tree_info"]:
        roots.append(len(nodes))
        waiting = deque([(tree["tree_structure"], 0)])
        while waiting:
            node, level = waiting.popleft()
            depth = max(depth, level)
            if "leaf_value" in node:
                nodes.append((0, np.inf, len(nodes), node["leaf_value"]))
            else:
                child = len(nodes) + len(waiting) + 1
                nodes.append((node["split_feature"], node["threshold"], child, 0))
                waiting += [(node[side], level + 1) for side in ("left_child", "right_child")]
    columns, thresholds, children, values = zip(*nodes, strict=True)
    return {
        f"{prefix}_roots": np.array(roots, np.int32),
        f"{prefix}_columns": np.array(columns, np.int32),
        f"{prefix}_thresholds": np.array(thresholds, np.float32),
        f"{prefix}_children": np.array(children, np.int32),
        f"{prefix}_values": np.array(values, np.float32),
        f"{prefix}_depth": np.array(depth),
    }
