-- Times are microseconds since 1970.

CREATE TABLE trajectories (
    id      TEXT PRIMARY KEY,
    skill   TEXT NOT NULL,
    goal    TEXT NOT NULL,
    started INTEGER NOT NULL,
    state   TEXT NOT NULL
) STRICT;

CREATE TABLE entries (
    trajectory TEXT NOT NULL REFERENCES trajectories ON DELETE CASCADE,
    seq        INTEGER NOT NULL,
    entry      TEXT NOT NULL, -- a perceive.Entry as JSON
    PRIMARY KEY (trajectory, seq)
) STRICT;

-- What is known of a skill beyond its folder. Trust holds only for this hash.
CREATE TABLE skills (
    name     TEXT PRIMARY KEY,
    hash     TEXT NOT NULL DEFAULT '',
    trust    INTEGER NOT NULL DEFAULT 0,
    disabled INTEGER NOT NULL DEFAULT 0
) STRICT;

-- Risky steps that the person has allowed for good.
CREATE TABLE grants (
    skill TEXT NOT NULL REFERENCES skills ON DELETE CASCADE,
    step  TEXT NOT NULL,
    PRIMARY KEY (skill, step)
) STRICT;

-- Where each secret parameter was taught, and so may be filled from the vault.
CREATE TABLE bindings (
    skill     TEXT NOT NULL REFERENCES skills ON DELETE CASCADE,
    parameter TEXT NOT NULL,
    place     TEXT NOT NULL,
    PRIMARY KEY (skill, parameter)
) STRICT;

CREATE TABLE runs (
    id      TEXT PRIMARY KEY,
    skill   TEXT NOT NULL,
    hash    TEXT NOT NULL,
    started INTEGER NOT NULL,
    ended   INTEGER,
    status  TEXT NOT NULL,
    reason  TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX runs_open ON runs (status) WHERE status = 'running';

-- The journal. A row is written before its step acts.
CREATE TABLE steps (
    run     TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
    step    INTEGER NOT NULL,
    text    TEXT NOT NULL,
    commits INTEGER NOT NULL,
    began   INTEGER NOT NULL,
    ended   INTEGER,
    seen    TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (run, step)
) STRICT;

-- Approvals, and changes to skills.
CREATE TABLE audit (
    at     INTEGER NOT NULL,
    kind   TEXT NOT NULL,
    skill  TEXT NOT NULL,
    run    TEXT NOT NULL,
    text   TEXT NOT NULL,
    result TEXT NOT NULL,
    by     TEXT NOT NULL
) STRICT;
