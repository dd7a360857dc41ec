-- +goose Up

-- Processes that share a data folder need none of this: they have its file locks.

-- A process's lease, by the database's clock. It is lost when another deletes the row.
-- PostgreSQL: CREATE TABLE seats (holder TEXT PRIMARY KEY, writer TEXT NOT NULL, expires_at TIMESTAMPTZ NOT NULL);

-- What only one process may do at a time.
-- PostgreSQL: CREATE TABLE duties (name TEXT PRIMARY KEY, holder TEXT NOT NULL REFERENCES seats ON DELETE CASCADE);

-- Each process's last commit, for it to look up when the connection ends before the answer comes.
-- PostgreSQL: CREATE TABLE writers (id TEXT PRIMARY KEY, serial BIGINT NOT NULL, wrote_at TIMESTAMPTZ NOT NULL);

-- SQLite's name for it, so that one query serves both.
-- PostgreSQL: CREATE FUNCTION instr(whole text, part text) RETURNS int LANGUAGE sql IMMUTABLE AS 'SELECT strpos(whole, part)';
