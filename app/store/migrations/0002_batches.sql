-- A skill run for each row of a table. A resumed batch is the same batch.
CREATE TABLE batches (
    id      INTEGER PRIMARY KEY,
    skill   TEXT NOT NULL,
    hash    TEXT NOT NULL, -- of the skill, by which it is known after a rename
    source  TEXT NOT NULL, -- a file's path, '-' or 'clipboard'
    digest  TEXT NOT NULL, -- of its rows' keys, in any order
    results TEXT NOT NULL, -- the result sheet's path
    run     TEXT NOT NULL, -- the run that last worked on it
    started INTEGER NOT NULL
) STRICT;

CREATE TABLE batch_rows (
    batch     INTEGER NOT NULL REFERENCES batches ON DELETE CASCADE,
    key       TEXT NOT NULL,    -- a hash of the row's values
    nth       INTEGER NOT NULL, -- among the rows with that key, from 0
    number    INTEGER NOT NULL, -- its place in the table, or 0 if it has left it
    run       TEXT,             -- the journal of its last attempt
    status    TEXT NOT NULL,    -- 'pending', 'running', or how that attempt ended
    committed INTEGER NOT NULL, -- that attempt began a step which commits
    PRIMARY KEY (batch, key, nth)
) STRICT, WITHOUT ROWID;
CREATE INDEX batch_rows_running ON batch_rows (run) WHERE status = 'running';

-- What is journalled of a row would quote its cells, which the database must not hold.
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
-- A row's journal ends in the row's status and one line of the audit trail, so that a batch is one run.
CREATE TRIGGER row_ended AFTER UPDATE OF status ON runs
WHEN EXISTS (SELECT 1 FROM batch_rows WHERE status = 'running' AND run = NEW.id) BEGIN
    INSERT INTO audit SELECT NEW.ended, 'run', NEW.skill, NEW.id, 'row ' || number, NEW.status, '' FROM batch_rows WHERE status = 'running' AND run = NEW.id;
    -- The recovery from a crash calls a run halted, though it was interrupted.
    UPDATE batch_rows SET status = iif(NEW.reason LIKE 'Leap stopped %', 'cancelled', NEW.status) WHERE status = 'running' AND run = NEW.id;
    DELETE FROM runs WHERE id = NEW.id;
END;
