"""How far the labels can be trusted: against advisories, and against a second reading."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics import cohen_kappa_score

from commit_miner.evaluation import metrics
from training.labelling.table import FIX, read_labels


def agreement() -> Iterator[str]:
    for samples in (("dev", "stretches"), ("advisories",)):
        named = [label for label in read_labels(*samples) if label.advisory and label.p is not None]
        found = sum(label.p >= FIX for label in named)
        same = [each.cwe in each.advisory_cwes.split(";") for each in named if each.cwe]
        known = sum(bool(each.cwe and each.advisory_cwes) for each in named)
        yield (
            f"Named by an advisory, in {' and '.join(samples)}: {found} of {len(named)} were read "
            f"as fixes, and {sum(same)} of {known} given its CWE"
        )
    first = {label.sha: label for label in read_labels("dev")}
    pairs = [(first[label.sha], label) for label in read_labels("again")]
    one, other = np.array([(a.p >= FIX, b.p >= FIX) for a, b in pairs]).T
    cwes = [a.cwe == b.cwe for a, b in pairs if min(a.p, b.p) >= FIX]
    yield (
        f"Second reading of {len(pairs)}: kappa {cohen_kappa_score(one, other):.2f} and F1 "
        f"{metrics.hits(one, other).f1:.2f} on fixes, the same CWE {np.mean(cwes):.2f}, "
        f"the same type {np.mean([a.type == b.type for a, b in pairs]):.2f}"
    )
