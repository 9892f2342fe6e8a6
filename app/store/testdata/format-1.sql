-- A database of format 1. Every later Leap must open it, so this file is never edited.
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
    entry      TEXT NOT NULL,
    PRIMARY KEY (trajectory, seq)
) STRICT;
CREATE TABLE skills (
    name     TEXT PRIMARY KEY,
    hash     TEXT NOT NULL DEFAULT '',
    trust    INTEGER NOT NULL DEFAULT 0,
    disabled INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE TABLE grants (
    skill TEXT NOT NULL REFERENCES skills ON DELETE CASCADE,
    step  TEXT NOT NULL,
    PRIMARY KEY (skill, step)
) STRICT;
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
CREATE TABLE audit (
    at     INTEGER NOT NULL,
    kind   TEXT NOT NULL,
    skill  TEXT NOT NULL,
    run    TEXT NOT NULL,
    text   TEXT NOT NULL,
    result TEXT NOT NULL,
    by     TEXT NOT NULL
) STRICT;
INSERT INTO trajectories VALUES ('t1', 'book', 'book a ticket', 1000000, 'learned');
INSERT INTO entries VALUES ('t1', 0, '{"seq":0,"at":"2031-04-09T14:30:00Z","kind":"set","place":{"app":{"id":"practice"},"window":1},"element":{"ref":"w2","role":"text field","state":1024,"bounds":{"x":1,"y":2,"w":3,"h":4},"label":"Name"},"text":"Zoë","effects":[{"kind":"text","text":"Saved"}]}');
INSERT INTO skills VALUES ('book', 'h1', 4, 1);
INSERT INTO grants VALUES ('book', '3:pays');
INSERT INTO bindings VALUES ('book', 'password', 'practice');
INSERT INTO runs VALUES ('r1', 'book', 'h1', 2000000, 5000000, 'verified', '');
INSERT INTO steps VALUES ('r1', 1, 'Press Book', 1, 3000000, 4000000, 'Saved');
INSERT INTO audit VALUES (2500000, 'approval', 'book', 'r1', 'Run book', 'allow', '--yes');
PRAGMA user_version = 1;
