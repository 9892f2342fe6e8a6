-- What formats 2 to 4 add to format-1.sql. Every later Leap must open such a database, so this file is never edited.
CREATE TABLE batches (
    id      INTEGER PRIMARY KEY,
    skill   TEXT NOT NULL,
    hash    TEXT NOT NULL,
    source  TEXT NOT NULL,
    digest  TEXT NOT NULL,
    results TEXT NOT NULL,
    run     TEXT NOT NULL,
    started INTEGER NOT NULL
) STRICT;
CREATE TABLE batch_rows (
    batch     INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
    key       TEXT NOT NULL,
    nth       INTEGER NOT NULL,
    number    INTEGER NOT NULL,
    run       TEXT,
    status    TEXT NOT NULL,
    committed INTEGER NOT NULL,
    PRIMARY KEY (batch, key, nth)
) STRICT, WITHOUT ROWID;
CREATE INDEX batch_rows_running ON batch_rows (run) WHERE status = 'running';
CREATE TRIGGER row_step_begun AFTER INSERT ON steps BEGIN
    UPDATE steps SET text = 'of row ' || number FROM batch_rows AS r
        WHERE r.status = 'running' AND r.run = NEW.run AND steps.run = NEW.run AND step = NEW.step;
    UPDATE batch_rows SET committed = 1 WHERE NEW.commits AND status = 'running' AND run = NEW.run;
END;
CREATE TRIGGER row_step_ended AFTER UPDATE OF seen ON steps
WHEN EXISTS (SELECT 1 FROM batch_rows WHERE status = 'running' AND run = NEW.run) BEGIN
    UPDATE steps SET seen = '' WHERE run = NEW.run AND step = NEW.step;
END;
CREATE TRIGGER row_asked AFTER INSERT ON audit
WHEN NEW.kind = 'approval' AND EXISTS (SELECT 1 FROM batches WHERE run = NEW.run) BEGIN
    UPDATE audit SET text = 'A question about a row' WHERE rowid = NEW.rowid;
END;
CREATE TRIGGER row_ended AFTER UPDATE OF status ON runs
WHEN EXISTS (SELECT 1 FROM batch_rows WHERE status = 'running' AND run = NEW.id) BEGIN
    INSERT INTO audit SELECT NEW.ended, 'run', NEW.skill, NEW.id, 'row ' || number, NEW.status, '' FROM batch_rows WHERE status = 'running' AND run = NEW.id;
    UPDATE batch_rows SET status = iif(NEW.reason LIKE 'Leap stopped %', 'cancelled', NEW.status) WHERE status = 'running' AND run = NEW.id;
    DELETE FROM runs WHERE id = NEW.id;
END;
CREATE TABLE world (
    app    TEXT NOT NULL,
    origin TEXT NOT NULL,
    known  BLOB NOT NULL,
    PRIMARY KEY (app, origin)
) STRICT;
CREATE TABLE conversations (
    id      TEXT PRIMARY KEY,
    parent  TEXT REFERENCES conversations ON DELETE CASCADE,
    dir     TEXT NOT NULL,
    title   TEXT NOT NULL DEFAULT '',
    updated INTEGER NOT NULL,
    status  TEXT NOT NULL DEFAULT 'done'
) STRICT;
CREATE INDEX conversations_parent ON conversations (parent, updated);
CREATE TABLE agent_journal (
    seq          INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    kind         TEXT NOT NULL,
    entry        TEXT NOT NULL
) STRICT;
CREATE INDEX agent_journal_conversation ON agent_journal (conversation);
CREATE INDEX agent_journal_finished ON agent_journal (seq) WHERE kind = 'finished';
CREATE TABLE memories (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    tier         TEXT NOT NULL,
    text         TEXT NOT NULL,
    dir          TEXT NOT NULL,
    conversation TEXT NOT NULL,
    used         INTEGER NOT NULL,
    uses         INTEGER NOT NULL
) STRICT;
CREATE VIRTUAL TABLE memory_terms USING fts5 (terms, tokenize = 'porter unicode61 remove_diacritics 2');
INSERT INTO memory_terms (memory_terms, rank) VALUES ('secure-delete', 1);
CREATE TRIGGER memory_deleted AFTER DELETE ON memories BEGIN
    DELETE FROM memory_terms WHERE rowid = OLD.id;
END;
INSERT INTO world VALUES ('practice', '', x'7b7d');
INSERT INTO batches VALUES (1, 'book', 'h1', '/guests.csv', 'd', '/results.csv', 'r1', 1);
INSERT INTO conversations VALUES ('c1', NULL, '/project', 'pay', 1, '');
INSERT INTO agent_journal (conversation, kind, entry) VALUES
('c1', 'mode', '{"kind":"mode","text":"auto"}'),
('c1', 'asked', '{"kind":"asked","message":{"role":"user","text":"pay"},"text":"pay"}'),
('c1', 'planned', '{"kind":"planned","tasks":[{"text":"pay Zoë","status":"doing"}]}'),
('c1', 'granted', '{"kind":"granted","text":"edits"}'),
('c1', 'replied', '{"kind":"replied","message":{"role":"assistant","calls":[{"id":"a","name":"shell","arguments":"{}"}]},"usage":{"input":7,"output":3}}'),
('c1', 'begun', '{"kind":"begun","step":{"tool":"shell","title":"Run pay","key":"k"}}'),
('c1', 'ended', '{"kind":"ended","message":{"role":"tool","text":"cut","call_id":"a","failed":true},"step":{"tool":"shell","title":"Run pay","key":"k","outcome":"uncertain"}}');
INSERT INTO memories VALUES (1, 'note', 'Invoices go to Basel', '', '', 1, 0);
INSERT INTO memory_terms (rowid, terms) VALUES (1, 'invoices go basel');
PRAGMA user_version = 4;
