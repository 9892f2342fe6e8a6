-- What the world model knows of each app and web origin.
CREATE TABLE world (
    app    TEXT NOT NULL,
    origin TEXT NOT NULL,
    known  BLOB NOT NULL, -- as package world writes it
    PRIMARY KEY (app, origin)
) STRICT;
