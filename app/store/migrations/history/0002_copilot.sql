-- What an entry did, without its data; '' if it did nothing.
ALTER TABLE history ADD COLUMN action TEXT NOT NULL DEFAULT '';
CREATE INDEX history_time ON history (at);
CREATE INDEX history_action ON history (action, at) WHERE action != '';

-- What the person made of each hint. It holds no hint's value.
CREATE TABLE feedback (
    id      TEXT PRIMARY KEY,
    at      INTEGER NOT NULL,
    key     TEXT NOT NULL,
    kind    TEXT NOT NULL,
    outcome TEXT NOT NULL,
    saved   INTEGER NOT NULL -- nanoseconds
) STRICT;
