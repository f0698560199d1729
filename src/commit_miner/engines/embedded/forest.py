"""Boosted trees, walked for all commits and all trees at once."""

import numpy as np

from commit_miner.engines.embedded.bags import Arrays
from commit_miner.engines.embedded.features import Floats


class Forest:
    """Nodes are flat arrays. A right child follows its sibling, and a leaf leads to itself."""

    def __init__(self, arrays: Arrays, prefix: str) -> None:
        self._roots, self._columns, self._children = (
            arrays[f"{prefix}_{name}"].astype(np.intp) for name in ("roots", "columns", "children")
        )
        self._thresholds = arrays[f"{prefix}_thresholds"]
        self._values = arrays[f"{prefix}_values"]
        self._depth = int(arrays[f"{prefix}_depth"])

    def predict(self, rows: Floats) -> Floats:
        """Each row's log odds."""
        cells, offsets = rows.ravel(), np.arange(len(rows))[:, None] * rows.shape[1]
        nodes = np.broadcast_to(self._roots, (len(rows), len(self._roots)))
        for _ in range(self._depth):
            goes_right = cells[offsets + self._columns[nodes]] > self._thresholds[nodes]
            nodes = self._children[nodes] + goes_right
        total: Floats = self._values[nodes].sum(axis=1)
        return total
