-- A store written with the first schema. Never regenerate it: every release must open it.
BEGIN TRANSACTION;
CREATE TABLE answers (
        key BLOB PRIMARY KEY,
        json BLOB NOT NULL
    );
INSERT INTO "answers" VALUES(X'6B6579',X'7B226275675F666978223A302E32357D');
CREATE TABLE entries (  -- one for each selected commit; narrow, so that filters are quick
        scan INTEGER NOT NULL REFERENCES scans,
        position INTEGER NOT NULL,
        source INTEGER NOT NULL REFERENCES sources,
        sha TEXT NOT NULL,
        review INTEGER REFERENCES reviews,
        status TEXT NOT NULL,
        type TEXT NOT NULL,
        labels TEXT NOT NULL,
        security REAL,
        PRIMARY KEY (scan, position)
    ) WITHOUT ROWID;
INSERT INTO "entries" VALUES(1,0,1,'c94a4881688aca5d3ec887b5cfb76f36ebb0f7e4',NULL,'pending','Not analyzed','',NULL);
INSERT INTO "entries" VALUES(1,1,1,'517f0a6f9d038241e67eaf6edfea0dac7557734a',1,'failed','Failed','  ',NULL);
INSERT INTO "entries" VALUES(1,2,1,'13962fb427cb50a0682486fbad320a2d5d756915',2,'complete','Security fix',' security_fix cwe_79 ',0.9);
CREATE TABLE evidence (
        review INTEGER PRIMARY KEY REFERENCES reviews,
        sections BLOB NOT NULL  -- JSON Lines, deflated
    );
INSERT INTO "evidence" VALUES(2,X'785E8B564A2C28D02BA854D251727050D035D03150D03654707088C9D32E28CACC2BD1482D4E4E2C48D5C84BCC4DD5D48CC953D2A9AED529292A4D8DE50200FCC611F4');
CREATE TABLE holders (  -- which members hold each commit
        scan INTEGER NOT NULL REFERENCES scans,
        sha TEXT NOT NULL,
        source INTEGER NOT NULL REFERENCES sources,
        PRIMARY KEY (scan, sha, source)
    ) WITHOUT ROWID;
INSERT INTO "holders" VALUES(1,'13962fb427cb50a0682486fbad320a2d5d756915',2);
CREATE TABLE links (
        source INTEGER NOT NULL REFERENCES sources,
        sha TEXT NOT NULL,
        kind TEXT NOT NULL,
        target TEXT NOT NULL,
        UNIQUE (source, sha, kind, target)
    );
INSERT INTO "links" VALUES(1,'517f0a6f9d038241e67eaf6edfea0dac7557734a','reverts','13962fb427cb50a0682486fbad320a2d5d756915');
CREATE TABLE members (  -- the repositories of a fleet's scan
        scan INTEGER NOT NULL REFERENCES scans,
        source INTEGER NOT NULL REFERENCES sources,
        is_surveyed INTEGER NOT NULL,
        error TEXT,
        UNIQUE (scan, source)
    );
INSERT INTO "members" VALUES(1,2,1,NULL);
CREATE TABLE reviews (
        key INTEGER PRIMARY KEY,
        source INTEGER NOT NULL REFERENCES sources,
        sha TEXT NOT NULL,
        recipe INTEGER,  -- set when a later scan with the same recipe may reuse it
        status TEXT NOT NULL,
        type TEXT NOT NULL,
        labels TEXT NOT NULL,
        security REAL,
        scorer INTEGER REFERENCES scorers,
        scores BLOB NOT NULL,  -- little-endian doubles in the scorer's order, NaN where absent
        detail BLOB NOT NULL
    );
INSERT INTO "reviews" VALUES(1,1,'517f0a6f9d038241e67eaf6edfea0dac7557734a',NULL,'failed','Failed','  ',NULL,NULL,X'',X'5B224261636B206F75745C6E5C6E54686973207265766572747320636F6D6D697420313339363266623432376362353061303638323438366662616433323061326435643735363931352E222C22416461222C313730303030303132302C5B2231333936326662343237636235306130363832343836666261643332306132643564373536393135225D2C66616C73652C5B5D2C5B22756E617661696C61626C65222C302C302C305D2C5B5D2C5B22546865206A756467652067617665206E6F20616E737765722E225D2C5B5D5D');
INSERT INTO "reviews" VALUES(2,1,'13962fb427cb50a0682486fbad320a2d5d756915',NULL,'complete','Security fix',' security_fix cwe_79 ',0.9,1,X'CDCCCCCCCCCCEC3F7B14AE47E17A843F000000000000F87F000000000000F87FCDCCCCCCCCCCE43F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F000000000000F87F',X'5B22457363617065206E616D65735C6E5C6E546865792072656163682074686520706167652E222C22416461222C313730303030303036302C5B5D2C66616C73652C5B224357452D3739222C224357452D3230222C224357452D323030222C224357452D313235222C224357452D3232225D2C5B2266756C6C222C312C312C315D2C5B5B226170702E7079222C22736F75726365222C226164646564222C312C302C6E756C6C2C6E756C6C5D5D2C5B5D2C5B5D5D');
CREATE TABLE scans (
        key INTEGER PRIMARY KEY,
        id TEXT NOT NULL UNIQUE,
        source INTEGER NOT NULL REFERENCES sources,
        started TEXT NOT NULL,
        status TEXT NOT NULL,
        options TEXT NOT NULL,
        categories TEXT NOT NULL,
        usage TEXT NOT NULL,
        totals TEXT,  -- null while entries may still change
        error TEXT
    );
INSERT INTO "scans" VALUES(1,'25b91834-bfff-426b-93a5-39d1c6a442a3',1,'2027-01-02T06:48:51Z','incomplete','{"limit": null, "commits": null, "range": null, "all": false, "since": "2023-01-01", "until": null, "first_parent": false, "paths": [], "new": false, "engine": "jev", "threshold": null, "include": [], "exclude": ["*.md"], "workers": null, "cache": true, "max_cost": null, "cascade_share": 0.1}','["behavior_change", "boundary", "bug_fix", "change_api", "change_build", "change_cleanup", "change_compatibility", "change_dependency", "change_docs", "change_feature", "change_hardening", "change_observability", "change_performance", "change_refactor", "change_resilience", "change_tests", "change_ux", "compatibility", "concurrency", "cwe_119", "cwe_120", "cwe_125", "cwe_1321", "cwe_1333", "cwe_190", "cwe_20", "cwe_200", "cwe_22", "cwe_269", "cwe_284", "cwe_287", "cwe_295", "cwe_306", "cwe_327", "cwe_347", "cwe_352", "cwe_362", "cwe_369", "cwe_400", "cwe_401", "cwe_415", "cwe_416", "cwe_434", "cwe_444", "cwe_476", "cwe_502", "cwe_532", "cwe_59", "cwe_601", "cwe_611", "cwe_674", "cwe_74", "cwe_77", "cwe_770", "cwe_78", "cwe_787", "cwe_79", "cwe_835", "cwe_862", "cwe_863", "cwe_89", "cwe_918", "cwe_94", "data_integrity", "error_handling", "insufficient_context", "logic", "other_bug", "other_security", "performance", "resource", "security_fix", "ui_behavior"]','{"models": [{"model": "jev-1.14.0", "requests": 2, "input_tokens": 1000, "output_tokens": 40, "usd": 4.2e-05, "usd_per_million_input": 0.042}], "cache_hits": 3}','[["complete", "Security fix", 1], ["failed", "Failed", 1], ["pending", "Not analyzed", 1]]',NULL);
CREATE TABLE scorers (
        key INTEGER PRIMARY KEY,
        json TEXT NOT NULL UNIQUE
    );
INSERT INTO "scorers" VALUES(1,'["jev","scripted",{"security_fix":0.65,"bug_fix":0.65,"behavior_change":0.65,"insufficient_context":0.65,"cwe_79":0.65,"cwe_89":0.65,"cwe_78":0.65,"cwe_22":0.65,"cwe_287":0.65,"cwe_862":0.65,"cwe_200":0.65,"cwe_416":0.65,"cwe_787":0.65,"cwe_125":0.65,"cwe_362":0.65,"cwe_400":0.65,"cwe_918":0.65,"cwe_352":0.65,"cwe_502":0.65,"cwe_327":0.65,"cwe_20":0.65,"cwe_59":0.65,"cwe_74":0.65,"cwe_77":0.65,"cwe_94":0.65,"cwe_119":0.65,"cwe_120":0.65,"cwe_190":0.65,"cwe_269":0.65,"cwe_284":0.65,"cwe_295":0.65,"cwe_306":0.65,"cwe_347":0.65,"cwe_369":0.65,"cwe_401":0.65,"cwe_415":0.65,"cwe_434":0.65,"cwe_444":0.65,"cwe_476":0.65,"cwe_532":0.65,"cwe_601":0.65,"cwe_611":0.65,"cwe_674":0.65,"cwe_770":0.65,"cwe_835":0.65,"cwe_863":0.65,"cwe_1321":0.65,"cwe_1333":0.65,"other_security":0.65,"logic":0.65,"boundary":0.65,"resource":0.65,"concurrency":0.65,"error_handling":0.65,"compatibility":0.65,"data_integrity":0.65,"performance":0.65,"ui_behavior":0.65,"other_bug":0.65,"change_performance":0.65,"change_feature":0.65,"change_refactor":0.65,"change_hardening":0.65,"change_dependency":0.65,"change_observability":0.65,"change_compatibility":0.65,"change_build":0.65,"change_resilience":0.65,"change_cleanup":0.65,"change_api":0.65,"change_ux":0.65,"change_docs":0.65,"change_tests":0.65}]');
CREATE TABLE sources (
        key INTEGER PRIMARY KEY,
        name BLOB NOT NULL UNIQUE,  -- a path need not be UTF-8
        web_url TEXT
    );
INSERT INTO "sources" VALUES(1,X'68747470733A2F2F6578616D706C652E636F6D2F70726F6A656374',NULL);
INSERT INTO "sources" VALUES(2,X'68747470733A2F2F6578616D706C652E636F6D2F666F726B',NULL);
CREATE TABLE verdicts (
        key INTEGER PRIMARY KEY,
        sha TEXT NOT NULL,
        decision TEXT NOT NULL,
        person TEXT NOT NULL,
        at TEXT NOT NULL,
        cwe TEXT,
        note TEXT NOT NULL,
        repo TEXT NOT NULL
    );
INSERT INTO "verdicts" VALUES(1,'13962fb427cb50a0682486fbad320a2d5d756915','confirm','Ada','2027-01-02T06:48:52Z','CWE-79','seen','https://example.com/project');
CREATE INDEX reviews_by_sha ON reviews (substr(sha, 1, 7));
CREATE INDEX unfinished ON entries (scan, source) WHERE status != 'complete';
CREATE INDEX flagged ON entries (scan) WHERE type IN ('Security fix', 'Security review');
COMMIT;
PRAGMA user_version = 1;
