"""The two repositories that the store of release 0.1.0 scanned. Their shas are always the same."""

from tests.repos import Repo

FORGE = "https://forge.invalid"
OVERFLOW = "Fix heap buffer overflow in {} (CVE-2024-1000{})\n\nAn attacker could overflow it."


def fix(repo, name):
    code = f"if (len > sizeof({name}))\n    return -1;\nmemcpy({name}, src, len);\n"
    return repo.commit(OVERFLOW.format(name, len(name)), {f"{name}.c": code})


def start(folder):
    """The history at the first scans."""
    shop, till = Repo(folder / "shop"), Repo(folder / "till")
    shop.commit(
        "Start", {f"{name}.c": f"memcpy({name}, src, len);\n" for name in ("a", "bb", "ccc")}
    )
    fix(shop, "a")
    till.commits([(f"Change {n}", {"till.py": f"total = {n}\n"}) for n in range(3)])
    return shop, till
