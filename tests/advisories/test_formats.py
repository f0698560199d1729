import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from commit_miner.advisories.folder import read_folder
from commit_miner.advisories.ids import find_ids
from commit_miner.advisories.ranges import Range
from commit_miner.advisories.reading import MAX_CHARACTERS, parse_advisories, parse_advisory
from commit_miner.errors import MinerError
from tests.advisories import records
from tests.advisories.records import ID, SHA, TEXT, cve, osv, rubysec, rustsec


def read(record):
    return parse_advisory(record if isinstance(record, str) else json.dumps(record))


def ranges(record):
    return "; ".join(str(span) for one in read(record).affected for span in one.ranges)


@pytest.mark.parametrize("format", records.TEXTS)
def test_each_format_gives_the_same_facts(format):
    advisory = parse_advisory(records.TEXTS[format])
    assert (advisory.text, advisory.packages, advisory.withdrawn) == (TEXT, ("parser",), "")
    assert advisory.affected[0].ranges == (Range("1.4", "1.10"),)
    assert (advisory.cwes, advisory.commits) == (("CWE-787",), (SHA,))
    assert (advisory.published, advisory.year) == (1_767_312_000, 2025)
    assert ID in advisory.ids


def safe(version, **more):
    return {"version": version, "status": "unaffected", **more}


CHANGES = [{"at": "1.6", "status": "affected"}, {"at": "1.5", "status": "unaffected"}]


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (cve({"version": "1.4", "lessThan": "1.4"}), "before 1.4"),
        (cve({"version": "unspecified", "lessThanOrEqual": "1.4"}), "through 1.4"),
        (cve({"version": "1.4", "lessThan": "unspecified"}), "from 1.4"),
        (cve({"version": "1.4", "lessThan": "1.*"}), "from 1.4"),
        (
            cve({"version": "1.4", "lessThan": "*", "changes": CHANGES}),
            "from 1.4 before 1.5; from 1.6",
        ),
        (
            cve(
                {"version": "4.1"},
                safe("0", lessThan="4.1"),
                safe("5.1.9", lessThanOrEqual="5.1.*"),
                safe("6.0", lessThanOrEqual="*"),
            ),
            "from 4.1 before 5.1.9; before 6.0",
        ),
        (cve(safe("1.0"), {"version": "1.1"}, safe("1.2")), "from 1.1 before 1.2"),
        (cve({"version": "prior to 1.2"}), "before 1.2"),
        (cve({"version": "0", "lessThan": "123456789012", "versionType": "git"}), ""),
        (
            osv({"fixed": "2.1"}, {"introduced": "2.0"}, {"fixed": "1.9"}, {"introduced": "0"}),
            "before 1.9; from 2.0 before 2.1",
        ),
        (rustsec('">= 1.5.2, < 1.6", ">= 1.10"'), "from 1.4 before 1.5.2; from 1.6 before 1.10"),
        (rustsec('"^1.5.2", "> 2.0.1"', ""), "before 1.5.2; through 2.0.1"),
        (rustsec("", ""), "all versions"),
        (
            rubysec('"~> 2.0.9, >= 2.0.9.1", ">= 3.0.0.beta1"'),
            "from 1.4 before 2.0.9.1; before 3.0.0.beta1",
        ),
    ],
    ids=range(14),
)
def test_ranges_are_read_as_their_format_means_them(record, expected):
    assert ranges(record) == expected


def test_the_commit_that_brought_the_flaw_is_no_fix():
    flaw, fix = "a1" * 6, "b2" * 6
    git = cve({"version": flaw, "lessThan": fix, "versionType": "git"})
    links = [{"type": "INTRODUCED", "url": f"https://example.com/commit/{flaw}"}]
    links += [{"type": "WEB", "url": f"https://git.kernel.org/stable/c/{fix}"}]
    pasted = f"Introduced-in: https://x.org/commit/{flaw}\nFixed-in: https://x.org/commit/{fix}"
    for advisory in map(read, (git, osv(references=links), pasted)):
        assert (advisory.commits[0], advisory.introducers) == (fix, (flaw,))
        assert flaw not in advisory.commits


@pytest.mark.parametrize(
    ("record", "expected"),
    [
        (osv(withdrawn="2026-02-03T00:00:00Z"), "withdrawn on 2026-02-03"),
        (records.GITHUB | {"withdrawn_at": "2026-02-03T00:00:00Z"}, "withdrawn on 2026-02-03"),
        (rustsec(more='withdrawn = "2026-02-03"'), "withdrawn on 2026-02-03"),
        ({"cveMetadata": {"cveId": ID, "state": "REJECTED"}}, "rejected"),
        (records.NVD | {"vulnStatus": "Rejected"}, f"rejected: {TEXT}"),
        ("** REJECT ** Do not use this candidate number.", "rejected"),
    ],
    ids=range(6),
)
def test_a_withdrawn_record_says_so(record, expected):
    assert read(record).withdrawn == expected


def test_whether_a_version_is_affected():
    (python,) = read(osv()).affected
    answers = [python.includes(v) for v in ("1.3", "1.4", "1.10rc1", "1.10.0", "trunk")]
    assert answers == [False, True, True, False, None]
    (go,) = read(osv({"introduced": "1.21.0-0"}, {"fixed": "1.21.0"}, ecosystem="Go")).affected
    assert [go.includes(v) for v in ("v1.20.9", "1.21.0-rc.4", "v1.21.0")] == [False, True, False]


def test_ids_are_found_in_any_script_and_spelling():
    text = "修复CVE-2024-11111漏洞 test_cve_2020_1234 GHSA-ABCD-2222-WXYZ,"
    text += " CAN-2005-0490; XCVE-2024-9999"
    assert find_ids(text) == [
        "CVE-2024-11111",
        "CVE-2020-1234",
        "GHSA-abcd-2222-wxyz",
        "CVE-2005-0490",
    ]
    assert read(f"An incomplete fix for CVE-2020-1234 left {ID} open.").ids == (ID,)


def test_lists_and_lines_of_records_give_each():
    for text in (json.dumps([osv(), cve()]), f"{json.dumps(osv())}\n{json.dumps(cve())}\n"):
        assert [one.format for one in parse_advisories(text)] == ["OSV", "CVE JSON 5"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(osv())[:-9], "well-formed"),
        ('{"a":' * 100_000, "well-formed"),
        ("id: X\ndetails: 'open\n", "well-formed"),
        (rustsec('">= 1'), "well-formed"),
        ("id: X\ndetails: &a [x, x]\naliases: [*a, *a]\n", "aliases"),
        ("id: X\ndetails: " + "[" * 100, "too deeply"),
        (json.dumps([osv(), osv()]), "2 advisories"),
        ('{"name": "shop"}', "not an OSV"),
        ("x" * (MAX_CHARACTERS + 1), "over the limit"),
    ],
    ids=range(9),
)
def test_bad_records_are_refused(text, cause):
    with pytest.raises(MinerError, match=cause):
        parse_advisory(text)


def damaged(data, node):
    """The record with one value, at any depth, replaced."""
    if not isinstance(node, dict | list) or not node or data.draw(st.integers(0, 5)) == 0:
        return data.draw(st.sampled_from([None, 7, True, [], {}, [[None]], "", "*", "< 1", SHA]))
    key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
    copy = node.copy()
    copy[key] = damaged(data, node[key])
    return copy


def survives(text):
    try:
        advisories = parse_advisories(text)
    except MinerError:
        return
    for advisory in advisories:
        spans = [*advisory.described, *(span for one in advisory.affected for span in one.ranges)]
        assert all(isinstance(bound, str) for span in spans for bound in span)
        assert {one.includes("1.5") for one in advisory.affected} <= {True, False, None}


@pytest.mark.parametrize("record", [osv(), cve(), records.NVD, records.GITHUB, records.CSAF])
@given(st.data())
def test_a_record_of_any_shape_is_read_or_refused(record, data):
    survives(json.dumps(damaged(data, record)))


@given(st.sampled_from(list(records.TEXTS.values())), st.integers(0, 600), st.text(max_size=4))
def test_a_damaged_file_is_read_or_refused(text, at, noise):
    survives(text[:at] + noise + text[at + 2 :])


@pytest.mark.parametrize(
    "written", ["January 14, 2026", "14 Jan 2026", "14.01.2026", "1/14/2026", "2026/01/14"]
)
def test_a_date_is_read_however_it_is_spelled(written):
    def dated(date):
        return read(records.osv() | {"published": date, "withdrawn": date})

    assert dated(written) == dated("2026-01-14") and dated(written).published == 1_768_348_800


@pytest.mark.parametrize("written", ["01/02/2026", "March 2026", "2026-13-45", "1701011200000"])
def test_an_unclear_date_is_refused_only_where_dates_count(written, tmp_path):
    text = json.dumps(records.osv() | {"published": written})
    with pytest.raises(MinerError, match=f"the date '{written}', which is ambiguous"):
        parse_advisory(text)
    (tmp_path / "a.json").write_text(text)
    assert len(list(read_folder(tmp_path, bool))) == 1


@pytest.mark.parametrize("written", ["0001-01-01T00:00:00Z", "TBD"])
def test_a_date_that_is_not_set_is_none(written):
    assert read(records.osv() | {"published": written}).published is None
