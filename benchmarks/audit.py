"""`audit` on packages pinned just before a known fix, with the advisories hidden.

RECORDS is a folder of OSV records. Each gives a package, a fix commit and a fixed version. The pin
is the release before that version, and the audit is shown no record. Map Git hosts to local clones
with `insteadOf`: a repository that cannot be fetched is left out.
"""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path

import commit_miner
from commit_miner.advisories.folder import read_folder
from commit_miner.audit.packages import ECOSYSTEMS, Package
from commit_miner.history import Source, read_headers
from commit_miner.history.releases import Releases

TYPES = {name: type_ for type_, name in ECOSYSTEMS.items()}
LINK = re.compile(r"(https://github\.com/[^/]+/[^/]+)/commit/([0-9a-f]{40})")


def known_fixes(folder, wanted, clones):
    """For each advisory of a wanted repository: the pin, its URL, the fix and the fixed release."""
    seen, releases = set(), {}
    for advisory in read_folder(
        folder, lambda text: any(f"{url}/commit" in text for url in wanted)
    ):
        links = [
            m.groups() for m in map(LINK.match, advisory.links) if m and m[1].lower() in wanted
        ]
        affected = next((a for a in advisory.affected if a.ecosystem in TYPES and a.ranges), None)
        if not links or not affected or not seen.isdisjoint(advisory.ids):
            continue
        seen.update(advisory.ids)
        url = links[0][0]
        if (url, affected.name) not in releases:
            try:
                repository = Source.parse(url).open(clones)
            except commit_miner.MinerError:
                wanted.discard(url.lower())
                continue
            releases[url, affected.name] = repository, Releases(repository, affected.name)
        repository, own = releases[url, affected.name]
        fixed = own.find(affected.ranges[-1].fixed)
        if fixed not in own.final[1:]:
            continue
        pin = own.final[own.final.index(fixed) - 1]
        shipped = repository.run("rev-list", f"{pin.sha}..{fixed.sha}").decode().split()
        if shas := {sha for _, sha in links} & set(shipped):
            for merge in [c for c in read_headers(repository, list(shas)) if len(c.parents) == 2]:
                shas.update(repository.run("rev-list", "..".join(merge.parents)).decode().split())
            yield Package(TYPES[affected.ecosystem], affected.name, pin.number), url, shas, fixed


def main(records, repositories):
    with tempfile.TemporaryDirectory() as scratch:
        (nothing := Path(scratch, "none")).mkdir()
        wanted = {f"https://github.com/{name}".lower() for name in repositories}
        cases = list(known_fixes(records, wanted, Path(scratch, "clones")))
        after = [Package(p.type, p.name, fixed.number) for p, _, _, fixed in cases]
        audit = commit_miner.audit_packages(
            list({package.purl for package in (*after, *(case[0] for case in cases))}),
            sources={package.name: url for package, url, _, _ in cases},
            advisories=nothing,
            data_dir=scratch,
        )
        results = {result.package.purl: result for result in audit.results()}
    counts = Counter()
    for (package, _, shas, fixed), mended in zip(cases, after, strict=True):
        listed, again = (
            [f.review for f in results[p.purl].fixes if shas & {f.review.sha, *f.review.twins}]
            for p in (package, mended)
        )
        counts["listed"] += bool(listed)
        counts["with the fixed version"] += any(r.released_in == fixed.tag for r in listed)
        counts["listed for the fixed version too"] += bool(again)
        if not listed or again or all(r.released_in != fixed.tag for r in listed):
            print(package.purl, min(shas)[:10], fixed.tag, [r.released_in for r in listed])
    print(f"{len(cases)} known fixes: {dict(counts)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("records")
    parser.add_argument("repositories", nargs="+", metavar="OWNER/NAME")
    main(**vars(parser.parse_args()))
