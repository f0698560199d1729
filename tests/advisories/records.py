"""One flaw, as each format publishes it: `parser` from 1.4 before 1.10."""

import json

import yaml

SHA = "0123456789abcdef0123456789abcdef01234567"
LINK = f"https://example.com/parser/commit/{SHA}"
TEXT = "A long header overflows a buffer (CWE-787)."
ID, DAY = "CVE-2025-1234", "2026-01-02"


def osv(*events, ecosystem="PyPI", **more):
    events = events or ({"introduced": "1.4"}, {"fixed": "1.10"})
    package = {"name": "parser", "ecosystem": ecosystem}
    return {
        "id": "PYSEC-2026-7",
        "aliases": [ID],
        "details": TEXT,
        "published": f"{DAY}T00:00:00Z",
        "affected": [{"package": package, "ranges": [{"type": "ECOSYSTEM", "events": [*events]}]}],
        "references": [{"type": "FIX", "url": LINK}],
        **more,
    }


def cve(*versions, text=TEXT):
    versions = versions or [{"version": ">= 1.4, < 1.10"}]
    product = {"product": "parser", "versions": [{"status": "affected"} | v for v in versions]}
    cna = {"descriptions": [{"lang": "en", "value": text}], "affected": [product]}
    return {
        "cveMetadata": {"cveId": ID, "datePublished": f"{DAY}T00:00:00"},
        "containers": {"cna": cna | {"references": [{"url": LINK}]}},
    }


def cpe(product, **more):
    return {"vulnerable": True, "criteria": f"cpe:2.3:a:acme:{product}:*:*:*:*:*:*:*:*", **more}


MATCHES = [
    cpe("parser", versionStartIncluding="1.4", versionEndExcluding="1.10"),
    cpe("windows", vulnerable=False),
]
NVD = {
    "id": ID,
    "published": f"{DAY}T00:00:00.000",
    "descriptions": [{"lang": "es", "value": "Un desbordamiento."}, {"lang": "en", "value": TEXT}],
    "configurations": [{"nodes": [{"cpeMatch": MATCHES}]}],
    "references": [{"url": LINK}],
}
GITHUB = {
    "id": 7,
    "ghsa_id": "GHSA-2222-3333-4444",
    "cve_id": ID,
    "description": TEXT,
    "published_at": f"{DAY}T00:00:00Z",
    "references": [LINK],
    "vulnerabilities": [
        {
            "package": {"name": "parser"},
            "vulnerable_version_range": ">= 1.4",
            "patched_versions": "1.10",
        }
    ],
}
BRANCHES = [
    {
        "category": "product_version_range",
        "name": "vers:pypi/>=1.4|<1.10",
        "product": {"product_id": "old"},
    },
    {"category": "product_version", "name": "1.10", "product": {"product_id": "new"}},
]
CSAF = {
    "document": {"tracking": {"id": "ACME-1", "initial_release_date": f"{DAY}T00:00:00Z"}},
    "product_tree": {
        "branches": [{"category": "product_name", "name": "parser", "branches": BRANCHES}]
    },
    "vulnerabilities": [
        {
            "cve": ID,
            "notes": [{"category": "description", "text": TEXT}],
            "product_status": {"known_affected": ["old"], "fixed": ["new"]},
            "references": [{"url": LINK}],
        }
    ],
}


def rustsec(patched='">= 1.10"', unaffected='"< 1.4"', more=""):
    return f"""```toml
[advisory]
id = "RUSTSEC-2026-0007"
package = "parser"
date = {DAY}
aliases = ["{ID}"]
url = "{LINK}"
{more}
[versions]
patched = [{patched}]
unaffected = [{unaffected}]
```

# {TEXT}
"""


def rubysec(patched='">= 1.10"'):
    return f"""---
gem: parser
cve: 2025-1234
url: {LINK}
date: {DAY}
description: {TEXT}
unaffected_versions: ["< 1.4"]
patched_versions: [{patched}]
"""


TEXTS = {
    "osv": json.dumps(osv()),
    "osv saved on windows": "\ufeff" + json.dumps([osv()], indent=2).replace("\n", "\r\n"),
    "osv in yaml": yaml.safe_dump(osv()).replace("'1.10'", "1.10"),
    "osv in a fence": f"```json\n{json.dumps({'vulns': [osv()]})}\n```\n",
    "cve": json.dumps(cve()),
    "nvd": json.dumps({"vulnerabilities": [{"cve": NVD}]}),
    "github": json.dumps(GITHUB),
    "csaf": json.dumps(CSAF),
    "rustsec": rustsec(),
    "rustsec with trailing spaces": rustsec().replace("\n", " \n"),
    "rubysec": rubysec(),
    "rubysec from a page": rubysec().replace(": ", ":\xa0"),
}
