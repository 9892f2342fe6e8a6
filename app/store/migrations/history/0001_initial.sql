-- What Record has seen. Times are microseconds since 1970.
CREATE TABLE history (
    segment TEXT NOT NULL, -- one stretch of watching
    seq     INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    entry   TEXT NOT NULL, -- a perceive.Entry as JSON
    bare    INTEGER NOT NULL DEFAULT 0, -- its values have been removed
    PRIMARY KEY (segment, seq)
) STRICT;
CREATE INDEX history_age ON history (bare, at);
