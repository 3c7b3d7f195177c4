-- Tables that are open. `state` is JSON: the rules, the seats, the members and the hashes of their secrets.
CREATE TABLE tables (
    id TEXT PRIMARY KEY,
    state TEXT NOT NULL
) STRICT;

-- Every roll of their games. `piece` is null where it passed.
CREATE TABLE moves (
    table_id TEXT NOT NULL REFERENCES tables ON DELETE CASCADE,
    number INTEGER NOT NULL,
    piece INTEGER,
    PRIMARY KEY (table_id, number)
) STRICT, WITHOUT ROWID;

-- Games that have ended or were left, for good.
CREATE TABLE games (
    number INTEGER PRIMARY KEY,
    ended_at INTEGER NOT NULL DEFAULT (unixepoch()),
    record TEXT NOT NULL,
    -- JSON: who began in each seat.
    players TEXT NOT NULL,
    -- 'counted', 'casual', or 'broken_off' for a counted game that was left or in which a seat was handed over.
    standing TEXT NOT NULL,
    -- JSON: the judge's version, and what it made of each seat.
    score TEXT
) STRICT;
