-- +goose Up

-- Neighbours go by time, because history can be imported late.
CREATE INDEX messages_by_time ON messages (chat, sent_at, id);
CREATE INDEX messages_in_thread_by_time ON messages (chat, thread, sent_at, id) WHERE thread <> '';

-- Which messages hold a term. Terms are made in Go, and begin with a mark of
-- their chat. The rowid holds the message's time and id.
CREATE VIRTUAL TABLE search_terms USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii); -- SQLite only
-- PostgreSQL visits the row of every match, so a row holds its chat's mark once, and only the index has it on each term.
-- PostgreSQL: CREATE TABLE search_terms (rowid BIGINT NOT NULL, part SMALLINT NOT NULL, scope TEXT NOT NULL, terms TEXT NOT NULL, PRIMARY KEY (rowid, part));
-- PostgreSQL: CREATE FUNCTION search_vector(scope text, terms text) RETURNS tsvector IMMUTABLE LANGUAGE sql
-- PostgreSQL:     AS $$ SELECT array_to_tsvector(string_to_array(scope || replace(terms, ' ', ' ' || scope), ' ')) $$;
-- PostgreSQL: CREATE INDEX search_terms_inverted ON search_terms USING gin (search_vector(scope, terms));
-- An index on an expression has statistics of its own, which would keep erased words.
-- PostgreSQL: ALTER INDEX search_terms_inverted ALTER COLUMN 1 SET STATISTICS 0;

-- Every searchable message up to this id is in the index.
CREATE TABLE search_mark (last BIGINT NOT NULL);
INSERT INTO search_mark (last) VALUES (0);

-- Who has how many messages in the index, under each name that they have had.
CREATE TABLE search_speakers (
    chat     TEXT NOT NULL,
    sender   TEXT NOT NULL,
    name     TEXT NOT NULL,
    messages BIGINT NOT NULL,
    PRIMARY KEY (chat, sender, name)
) WITHOUT ROWID;
