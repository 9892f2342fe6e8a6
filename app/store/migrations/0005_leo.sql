-- The Leo tools' conversations. A search has a row with no conversation.
CREATE TABLE leo_turns (
    seq          INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL,
    at           INTEGER NOT NULL,
    skill        TEXT NOT NULL,
    preview      TEXT NOT NULL,
    page         TEXT NOT NULL, -- Brave's id of the conversation, if Brave has seen the turn
    asked        TEXT NOT NULL,
    answered     TEXT NOT NULL
) STRICT;
CREATE INDEX leo_turns_conversation ON leo_turns (conversation, at);

CREATE TABLE leo_jobs (
    seq          INTEGER PRIMARY KEY,
    id           TEXT NOT NULL UNIQUE,
    conversation TEXT NOT NULL,
    updated      INTEGER NOT NULL,
    finished     INTEGER NOT NULL,
    job          TEXT NOT NULL -- a leo.Job as JSON
) STRICT;
CREATE INDEX leo_jobs_conversation ON leo_jobs (conversation);
