CREATE TABLE conversations (
    id      TEXT PRIMARY KEY,
    parent  TEXT REFERENCES conversations ON DELETE CASCADE, -- of a sub-agent's
    dir     TEXT NOT NULL,
    title   TEXT NOT NULL DEFAULT '',
    updated INTEGER NOT NULL,
    status  TEXT NOT NULL DEFAULT 'done' -- of its last turn; '' until that has finished
) STRICT;
CREATE INDEX conversations_parent ON conversations (parent, updated);

-- The agent's journal. A row is written before what it announces is done.
CREATE TABLE agent_journal (
    seq          INTEGER PRIMARY KEY,
    conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
    kind         TEXT NOT NULL,
    entry        TEXT NOT NULL -- a loop.Entry as JSON
) STRICT;
CREATE INDEX agent_journal_conversation ON agent_journal (conversation);
CREATE INDEX agent_journal_finished ON agent_journal (seq) WHERE kind = 'finished';

CREATE TABLE memories (
    id           INTEGER PRIMARY KEY AUTOINCREMENT, -- never used again, since a person confirms by it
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
