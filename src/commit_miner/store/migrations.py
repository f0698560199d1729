"""The schema. It changes only by appending a migration; `user_version` counts those applied."""

MIGRATIONS = [
    """
    CREATE TABLE sources (
        key INTEGER PRIMARY KEY,
        name BLOB NOT NULL UNIQUE,  -- a path need not be UTF-8
        web_url TEXT
    );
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
    CREATE TABLE scorers (
        key INTEGER PRIMARY KEY,
        json TEXT NOT NULL UNIQUE
    );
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
    CREATE INDEX reviews_by_sha ON reviews (substr(sha, 1, 7));
    CREATE TABLE evidence (
        review INTEGER PRIMARY KEY REFERENCES reviews,
        sections BLOB NOT NULL  -- JSON Lines, deflated
    );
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
    CREATE TABLE members (  -- the repositories of a fleet's scan
        scan INTEGER NOT NULL REFERENCES scans,
        source INTEGER NOT NULL REFERENCES sources,
        is_surveyed INTEGER NOT NULL,
        error TEXT,
        UNIQUE (scan, source)
    );
    CREATE TABLE holders (  -- which members hold each commit
        scan INTEGER NOT NULL REFERENCES scans,
        sha TEXT NOT NULL,
        source INTEGER NOT NULL REFERENCES sources,
        PRIMARY KEY (scan, sha, source)
    ) WITHOUT ROWID;
    CREATE INDEX unfinished ON entries (scan, source) WHERE status != 'complete';
    CREATE INDEX flagged ON entries (scan) WHERE type IN ('Security fix', 'Security review');
    CREATE TABLE links (
        source INTEGER NOT NULL REFERENCES sources,
        sha TEXT NOT NULL,
        kind TEXT NOT NULL,
        target TEXT NOT NULL,
        UNIQUE (source, sha, kind, target)
    );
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
    CREATE TABLE answers (
        key BLOB PRIMARY KEY,
        json BLOB NOT NULL
    );
    """,
    """
    ALTER TABLE reviews RENAME COLUMN recipe TO reuse_key;
    ALTER TABLE entries ADD COLUMN released_in TEXT;
    ALTER TABLE entries ADD COLUMN advisories TEXT NOT NULL DEFAULT '';
    ALTER TABLE entries ADD COLUMN twin_of TEXT;
    ALTER TABLE reviews ADD COLUMN named TEXT NOT NULL DEFAULT '';  -- its own advisory ids
    ALTER TABLE members RENAME COLUMN is_surveyed TO is_fetched;
    ALTER TABLE members ADD COLUMN ranges TEXT NOT NULL DEFAULT '[]';
    CREATE TABLE packages (  -- what an audit found out about each
        scan INTEGER NOT NULL REFERENCES scans,
        position INTEGER NOT NULL,
        json BLOB NOT NULL,
        PRIMARY KEY (scan, position)
    ) WITHOUT ROWID;
    CREATE TABLE watched (
        name TEXT NOT NULL,
        watcher TEXT NOT NULL,
        sha TEXT NOT NULL,
        is_first INTEGER NOT NULL DEFAULT 0,
        is_reported INTEGER NOT NULL DEFAULT 0,
        PRIMARY KEY (name, watcher, sha)
    ) WITHOUT ROWID;
    -- A watch starts at its source's first walk, and has reported what its completed runs held.
    WITH runs AS (
        SELECT scans.key, status, json_extract(options, '$.new') AS is_new,
            json_extract(options, '$.commits') IS NULL AS is_walk,
            rtrim(iif(CAST(name AS TEXT) LIKE 'http%', lower(name), name), '/') AS name
        FROM scans JOIN sources ON sources.key = source
    ), firsts AS (
        SELECT min(key) FROM runs
        WHERE is_walk AND key IN (SELECT scan FROM entries)
            AND name IN (SELECT name FROM runs WHERE is_new)
        GROUP BY name
    )
    INSERT INTO watched
    SELECT name, value, sha, max(runs.key IN firsts),
        max(iif(is_new, runs.status = 'completed', entries.status = 'complete'))
    FROM runs JOIN entries ON scan = runs.key, json_each('["user", "agent"]')
    WHERE is_new OR runs.key IN firsts
    GROUP BY name, value, sha;
    CREATE TABLE undone (  -- verdicts that were taken back, of which a browser may hold a copy
        sha TEXT NOT NULL,
        at TEXT NOT NULL
    );
    ALTER TABLE scans ADD COLUMN history_key INTEGER;  -- all that its shipping depends on
    """,
    """
    CREATE TABLE twins (  -- copies of one change, which share a verdict; a leader has a row too
        sha TEXT NOT NULL,
        leader TEXT NOT NULL,
        PRIMARY KEY (sha, leader)
    ) WITHOUT ROWID;
    CREATE INDEX twins_by_leader ON twins (leader);
    INSERT INTO twins SELECT sha, twin_of FROM entries WHERE twin_of IS NOT NULL
    UNION SELECT twin_of, twin_of FROM entries WHERE twin_of IS NOT NULL;
    -- These are empty for a call that was taken back before they were kept.
    ALTER TABLE undone ADD COLUMN decision TEXT NOT NULL DEFAULT '';
    ALTER TABLE undone ADD COLUMN person TEXT NOT NULL DEFAULT '';
    ALTER TABLE undone ADD COLUMN cwe TEXT;
    ALTER TABLE undone ADD COLUMN note TEXT NOT NULL DEFAULT '';
    ALTER TABLE undone ADD COLUMN repo TEXT NOT NULL DEFAULT '';
    """,
]
