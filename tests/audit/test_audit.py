import gc
import json
import os
import weakref

import pytest

import commit_miner
from commit_miner.audit import assessment
from commit_miner.audit.run import Audit
from tests.audit.conftest import FORGE
from tests.mcp.serving import served

LOUD = "Fix heap buffer overflow in the {} parser\n\nA remote attacker could overflow the buffer."
CVE = "CVE-2024-11111"


def parser(name, is_fixed=False):
    check = f"    if (len > sizeof({name}_buf))\n        return -1;\n" * is_fixed
    return (
        f"int parse_{name}(const char *src, size_t len)\n{{\n    char {name}_buf[64];\n"
        f'    trace("parsing {name}");\n{check}    memcpy({name}_buf, src, len);\n'
        f"    return handle_{name}({name}_buf, len);\n}}\n"
    )


def fix(repo, name, folder="", **where):
    return repo.commit(LOUD.format(name), {f"{folder}{name}.c": parser(name, True)}, **where)


def record(id_, fixed, sha=None, **more):
    events = [{"introduced": "0"}, {"fixed": fixed}]
    package = {"ecosystem": "PyPI", "name": "Shop"}
    return {
        "id": id_,
        "summary": "Something else entirely",
        "affected": [{"package": package, "ranges": [{"type": "ECOSYSTEM", "events": events}]}],
        "references": [{"url": f"{FORGE}/shop/commit/{sha}"}] if sha else [],
        **more,
    }


@pytest.fixture
def shop(forge, web):
    """1.0 lacks three fixes: in 1.1 (and 1.0.1), in 1.2, and one that is not released."""
    repo = forge("shop")
    start = repo.commit("Start", {f"{name}.c": parser(name) for name in ("head", "body", "tail")})
    repo.git("tag", "v1.0", start)
    repo.head = fix(repo, "head")
    repo.git("tag", "v1.0.1", fix(repo, "head", branch="stable", parents=[start]))
    repo.git("tag", "v1.1", repo.commit("Add a reader", {"late.c": parser("late")}))
    fix(repo, "late")
    repo.body = fix(repo, "body")
    repo.git("tag", "v1.2")
    repo.git("tag", "v1.3", repo.commit("Release"))
    repo.tail = fix(repo, "tail")
    web.pages["/pypi/shop/json"] = {"info": {"project_urls": {"Source": f"{FORGE}/shop.git"}}}
    return repo


@pytest.fixture
def audit(rows, web):
    """The stand-in index counts as a mirror of the public one."""
    return lambda *args, **keywords: rows("audit", "--mirror", web.url, *args, **keywords)


def test_it_lists_what_a_version_lacks_and_the_smallest_upgrade(shop, audit, run):
    old, patched = audit("pkg:pypi/shop@1.0", "pkg:pypi/shop@1.0.1")
    assert (old["status"], old["source"], old["tag"]) == ("checked", f"{FORGE}/shop", "v1.0")
    released = {fix["subject"].split()[-2]: fix["released_in"] for fix in old["fixes"]}
    assert (len(old["fixes"]), old["upgrade_to"]) == (3, "1.2")
    assert released == {"head": "v1.0.1", "body": "v1.2", "tail": None}
    assert {fix["sha"] for fix in patched["fixes"]} == {shop.body, shop.tail}
    assert "shop 1.0: 3 fixes, 3 unannounced; upgrade to 1.2; 1 not" in run("show").stdout


def test_advisories_are_tied_to_fixes_or_listed_alone(shop, audit, web):
    records = [record(CVE, "1.2", shop.body), record("GHSA-2222-3333-4444", "1.3")]
    records += [record("PYSEC-2024-1", "1.3", aliases=["GHSA-2222-3333-4444"])]

    def query(body):
        page = int(body.get("page_token", 0))
        return {"vulns": records[page : page + 1]} | (
            {"next_page_token": f"{page + 1}"} if page < 2 else {}
        )

    web.pages["/v1/query"] = query
    [row] = audit("pkg:pypi/shop@1.0")
    assert {fix["sha"]: fix["advisories"] for fix in row["fixes"]}[shop.body] == [CVE]
    assert [(one["ids"], one["fixed_in"]) for one in row["advisories"]] == [
        ([records[1]["id"]], "1.3")
    ]
    assert row["upgrade_to"] == "1.3"
    [row] = audit("pkg:pypi/shop@1.0", "--unannounced")
    assert (len(row["fixes"]), row["advisories"], row["hidden"]) == (2, [], 2)


def test_a_folder_of_records_stands_in_for_the_api(shop, audit, web, tmp_path):
    quiet = shop.commit("Tidy", {"head.c": parser("head", True).replace("trace(", "safe_trace(")})
    (tmp_path / "osv").mkdir()
    (tmp_path / "osv/a.json").write_text(json.dumps(record(CVE, "1.4", quiet)))
    gate = ("--advisories", tmp_path / "osv", "--only", "security", "--fail-on", "security")
    [row] = audit("pkg:pypi/shop@1.3", *gate, code=3)
    assert {fix["sha"]: fix["advisories"] for fix in row["fixes"]} == {shop.tail: [], quiet: [CVE]}
    assert "/v1/query" not in dict(web.asked)


def test_an_untraced_package_is_unchecked_and_keeps_its_advisories(shop, audit, web):
    web.pages["/v1/query"] = {"vulns": [record(CVE, "9.1")]}
    [row] = audit("pkg:pypi/shop@9.0", code=1)
    assert (row["status"], row["upgrade_to"]) == ("unchecked", "9.1")
    assert "No tag" in row["reason"] and "--source shop=" in row["reason"]
    audit("pkg:pypi/shop@9.0", "--fail-on", "security", code=3)
    [row] = audit("pkg:pypi/shop@9.0", "--source", f"shop={shop.path}@v1.3")
    assert [fix["sha"] for fix in row["fixes"]] == [shop.tail]


def test_a_host_that_fails_never_passes_for_no_advisories(shop, run, web):
    web.pages["/v1/query"] = 403
    said = run("audit", "pkg:pypi/shop@1.3", "--mirror", web.url, code=1).stdout
    assert "advisories of 1 package are unknown" in said and "unannounced" not in said


def test_resume_fetches_what_could_not_be_had(shop, audit, rows):
    away = shop.path.rename(shop.path.with_name("away"))
    assert "Could not fetch" in audit("pkg:pypi/shop@1.3", code=1)[0]["reason"]
    away.rename(shop.path)
    assert [fix["sha"] for fix in rows("resume")[0]["fixes"]] == [shop.tail]


def test_a_private_package_is_named_to_its_own_index_alone(shop, run, web, tmp_path, monkeypatch):
    secret = web.url.replace("//", "//ada:hunter2@")
    (tmp_path / "requirements.txt").write_text(f"-i {secret}/simple\nshop==1.3\nsecret-sauce==1\n")
    result = run("audit", tmp_path / "requirements.txt", code=1)
    assert {path.split("/")[1] for path, _ in web.asked} == {"pypi", "simple"}
    assert f"Asking {web.url.removeprefix('http://')} about" in result.stderr
    assert "not looked up for 1 package" in result.stdout
    stored = b"".join(file.read_bytes() for file in (tmp_path / "data").glob("*.db*"))
    assert b"hunter2" not in stored and "hunter2" not in result.output


def test_many_targets_get_a_short_name(audit):
    assert len(audit(*(f"pkg:generic/{'long' * 20}{n}@1.0" for n in range(60)), code=1)) == 60
    assert len(commit_miner.list_scans()[0].source) < 200


def test_deps_dev_finds_the_rest(shop, audit, web):
    links = [{"label": "SOURCE_REPO", "url": f"git+{FORGE}/shop"}]
    web.pages["/v3/systems/cargo/packages/shop/versions/1.3.0"] = {"links": links}
    assert audit("pkg:cargo/shop@1.3.0")[0]["tag"] == "v1.3"


def test_a_monorepos_package_gets_its_own_fixes_and_tags(forge, audit, web):
    repo, files = forge("mono"), {}
    for name in ("cart", "till"):
        files[f"packages/{name}/package.json"] = json.dumps(
            {"name": f"@shop/{name}", "version": "1.0.0"}
        )
        files[f"packages/{name}/{name}.c"] = parser(name)
        about = {"repository": {"url": f"git+{FORGE}/mono.git"}}
        web.pages[f"/npm/@shop%2F{name}"] = {"versions": {"1.0.0": about}}
    start = repo.commit("Start", files)
    repo.git("tag", "@shop/cart@1.0.0")
    cart, till = fix(repo, "cart", "packages/cart/"), fix(repo, "till", "packages/till/")
    repo.git("tag", "@shop/cart@1.0.1")
    found = {r["purl"]: r for r in audit("pkg:npm/%40shop/cart@1.0.0", "pkg:npm/@shop/till@1.0.0")}
    tagged, untagged = (found[f"pkg:npm/%40shop/{name}@1.0.0"] for name in ("cart", "till"))
    assert ([fix["sha"] for fix in tagged["fixes"]], tagged["upgrade_to"]) == ([cart], "1.0.1")
    assert ([fix["sha"] for fix in untagged["fixes"]], untagged["commit"]) == ([till], start)


def test_a_reverted_or_rejected_fix_is_not_lacking(shop, audit):
    shop.commit(f"Revert it\n\nThis reverts commit {shop.tail}.", {"tail.c": parser("tail")})
    gate = ("pkg:pypi/shop@1.1", "--fail-on", "security")
    fixes = audit(*gate, code=3)[0]["fixes"]
    assert len(fixes) == 2 and shop.tail not in str(fixes)
    for one in fixes:
        commit_miner.record_verdict(one["sha"], "reject")
    [row] = audit(*gate)
    assert (row["fixes"], row["hidden"], row["upgrade_to"]) == ([], 2, None)


def test_a_middling_score_is_doubtful_until_someone_confirms_it(shop, audit, run):
    weak = shop.commit(
        "Fix a crash in the head parser", {"head.c": parser("head", True).replace("trace", "log")}
    )
    gate = ("pkg:pypi/shop@1.3", "--threshold", "0.01", "--fail-on", "security")
    [row] = audit(*gate, code=3)
    assert {one["sha"]: one["doubtful"] for one in row["fixes"]} == {shop.tail: False, weak: True}
    assert "2 fixes, 2 unannounced; 1 doubtful" in run("show").stdout
    commit_miner.record_verdict(weak, "confirm")
    assert "doubtful" not in run("show").stdout


def test_a_watch_reports_each_fix_once_and_again_when_it_is_announced(shop, audit, web):
    def news(code):
        [row] = audit("pkg:pypi/shop@1.3", "--new", "--fail-on", "security", code=code)
        return [fix["sha"] for fix in row["fixes"]]

    audit("pkg:pypi/shop@1.3")
    assert (news(3), news(0)) == ([shop.tail], [])
    web.pages["/v1/query"] = {"vulns": [record(CVE, "1.4", shop.tail)]}
    assert (news(3), news(0)) == ([shop.tail], [])


def test_a_rerun_sees_a_new_release(shop, web):
    def result():
        [one] = commit_miner.audit_packages("pkg:pypi/shop@1.3", mirrors=[web.url]).results()
        return one.upgrade_to, [fix.review.sha for fix in one.fixes]

    assert result() == result() == (None, [shop.tail])
    assert [path for path, _ in web.asked].count("/pypi/shop/json") == 1
    shop.git("tag", "v1.4")
    assert result() == ("1.4", [shop.tail])


@pytest.mark.parametrize("format", ["md", "html", "csv"])
def test_reports_keep_text_as_text(shop, audit, run, format):
    sha = shop.commit(f"=<img src=x> {LOUD}", {"late.c": parser("late", True).replace("-1", "-2")})
    audit("pkg:pypi/shop@1.3", "pkg:generic/lost@1", code=1)
    report = run("export", "-f", format).stdout
    assert sha[:10] in report and "lost" in report
    assert '"=' not in report if format == "csv" else "=<img" not in report


def test_an_agent_can_audit_within_the_roots(shop, web, tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "requirements.txt").write_text("shop==1.3\n")
    (project / "other.txt").write_text("-r ../outside.txt\n")
    with served("--tools", "history", cwd=project, env=dict(os.environ)) as server:
        [package] = server.call("history_audit")["packages"]
        assert package["fixes"][0]["sha"] == shop.tail
        assert "+    if (len" in server.call("history_commit", sha=shop.tail)["diff"]
        for target in ("other.txt", "..", f"pkg:generic/x@1?vcs_url={shop.path}"):
            assert server.error("history_audit", targets=[target])["kind"] == "file_access"


def test_a_language_model_explains_the_fixes(shop, audit, chat):
    chat.reply = lambda _: {"probability": 0.95, "explanation": "It overflowed."}
    [row] = audit("pkg:pypi/shop@1.0", "--llm", "reader", "--cascade-share", 1)
    assert {fix["explanation"] for fix in row["fixes"]} == {"It overflowed."}


def test_a_fix_written_again_for_each_series_is_one_fix(forge, audit):
    repo = forge("shop")
    start = repo.commit("Start", {"head.c": parser("head")})
    repo.git("tag", "v1.0", start)
    repo.git("tag", "v2.0", repo.commit("Release"))
    main = repo.commit(f"Refuse long heads ({CVE})", {"head.c": parser("head", True)})
    repo.git("tag", "v2.1")
    cut = {"head.c": parser("head").replace("src, len);", "src, MIN(len, 64));")}
    old = repo.commit(f"Backport {CVE}", cut, branch="stable", parents=[start])
    repo.git("tag", "v1.1", old)
    repo.git("tag", "v2.1-amd", repo.commit(f"Build {CVE}", cut, branch="amd", parents=[start]))
    [row] = audit(f"pkg:pypi/shop@1.0?vcs_url={FORGE}/shop")
    assert [(fix["sha"], fix["twins"]) for fix in row["fixes"]] == [(old, [main])]
    assert row["upgrade_to"] == "1.1"
    commit_miner.record_verdict(old, "reject")
    for version in ("1.0", "2.0"):  # Each has another copy at the head of its row.
        [row] = audit(f"pkg:pypi/shop@{version}?vcs_url={FORGE}/shop", "--fail-on", "security")
        assert (row["fixes"], row["hidden"], row["upgrade_to"]) == ([], 1, None)


def test_a_package_of_an_extra_index_is_private_too(web, run, tmp_path):
    web.pages["/own/sauce/"] = "<a>sauce-1.whl</a>"
    own = web.url.replace("127.0.0.1", "localhost")
    (tmp_path / "requirements.txt").write_text(f"--extra-index-url {own}/own\nsauce==1\n")
    run("audit", tmp_path / "requirements.txt", "--mirror", web.url, code=1)
    assert {path.split("/")[1] for path, _ in web.asked} == {"own"}


def test_a_cluster_gives_what_one_machine_does(shop, audit, cluster, tmp_path):
    on_cluster = audit("pkg:pypi/shop@1.0", "--scheduler", cluster[0])
    assert list(tmp_path.glob("worker*/clones/*/HEAD")) and on_cluster[0]["fixes"]
    assert on_cluster == audit("pkg:pypi/shop@1.0", "--no-cache")


def test_a_package_holds_no_memory_for_fixes_or_packages_that_are_done(shop, web, monkeypatch):
    changes, counts = weakref.WeakSet(), []

    class Counted(assessment.Change):
        def __init__(self, *args):
            super().__init__(*args)
            counts.append(len(changes))
            changes.add(self)

    def here(_fleet, function, work):
        return (result for task in work for result in function(task))

    monkeypatch.setattr(assessment, "Change", Counted)
    monkeypatch.setattr(Audit, "_here", here)
    purls = [f"pkg:pypi/shop@{version}" for version in ("1.0", "1.0.1", "1.1", "1.2")]
    gc.disable()  # A worker seldom collects.
    try:
        results = commit_miner.audit_packages(purls, mirrors=[web.url]).results()
    finally:
        gc.enable()
    assert sum(len(result.fixes) for result in results) == 9
    assert len(counts) >= 9 and max(counts) <= 1
