-- One row. `tag_secret` turns a player's key into the tag that the results show.
CREATE TABLE server (
    tag_secret TEXT NOT NULL
) STRICT;

-- Whether the server chose for a player who was out of time or had resigned.
ALTER TABLE moves ADD COLUMN by_stand_in INTEGER NOT NULL DEFAULT 0;

-- JSON: the winners, who left, and where the server chose. It is null where the record says it all.
ALTER TABLE games ADD COLUMN outcome TEXT;

-- Whether its table had a password. Version 1 did not note that, so none of its games names anyone in public.
ALTER TABLE games ADD COLUMN is_private INTEGER NOT NULL DEFAULT 1;
