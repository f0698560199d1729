"""Fit the weights of `find`.

    python -m training.trace.find MIRRORS DATABASE...

Each DATABASE is a folder of OSV records. No repository here is one that `benchmarks.find` uses.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from commit_miner.history import Repository, read_commits
from commit_miner.trace.advisories.records import parse_advisory
from commit_miner.trace.find.search import Search
from commit_miner.trace.ranking import WEIGHTS
from training.trace.advisories import Case, cases, index, open_mirror, same_change
from training.trace.fitting import Choice, fit

UNSEEN = """go-vikunja/vikunja stacklok/minder hashicorp/go-getter caddyserver/caddy drakkan/sftpgo
coredns/coredns jupyter/notebook dpgaspar/Flask-AppBuilder lxml/lxml wagtail/wagtail
chainguard-dev/apko"""
SEEN = """usememos/memos argoproj/argo-cd openbao/openbao helm/helm containerd/containerd
OliveTin/OliveTin openfga/openfga gofiber/fiber minio/minio modoboa/modoboa vantage6/vantage6
OctoPrint/OctoPrint aio-libs/aiohttp pallets/werkzeug twisted/twisted janeczku/calibre-web"""
"""The embedded model was trained on these, so its scores there get a bonus weight of their own."""

MODEL_EVIDENCE = ("security", "security_lead", "cwe")
# Links are removed from the training records, so the worth of having one is set and not learnt.
# Some records link a release by mistake, which must not teach that releases win.
PRIOR = {"linked": 12.0, "pull": 4.0, "has_code": 1.5, "only_announces": -1.5, "says_release": -1.0}
PENALTY = 2.5


def choices(repository: Repository, case: Case, is_seen: bool) -> Iterator[Choice]:
    leads = Search(repository, parse_advisory(case.text)).leads()
    shas, rows = [lead.review.sha for lead in leads], [lead.evidence for lead in leads]
    for row in rows if is_seen else ():
        row.update({f"seen_{name}": row[name] for name in MODEL_EVIDENCE if name in row})
    same = same_change(repository, case.fixes, read_commits(repository, shas, first_parent=True))
    linked, alike = ([at for at, sha in enumerate(shas) if sha in x] for x in (case.fixes, same))
    yield Choice(rows, linked or alike, 0.5)
    yield Choice(rows, alike, 0.5)
    # The same list without its fix teaches when to say that nothing is convincing.
    yield Choice([row for at, row in enumerate(rows) if at not in alike], (), 0.1)


def main(mirrors: Path, databases: list[Path]) -> None:
    linked, found = index(databases), list[Choice]()
    for name in (UNSEEN + " " + SEEN).split():
        repository = open_mirror(mirrors, name)
        for case in cases(repository, name, linked[name.partition("/")[2].lower()]):
            found += choices(repository, case, name in SEEN.split())
    weights = {k: v for k, v in fit(found, PENALTY, PRIOR).items() if not k.startswith("seen_")}
    (WEIGHTS / "find.json").write_text(json.dumps(weights, indent=1) + "\n")
    print(f"Fitted on {len(found) // 3} advisories")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("databases", type=Path, nargs="+")
    main(**vars(parser.parse_args()))
