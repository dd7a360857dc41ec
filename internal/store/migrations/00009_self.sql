-- +goose Up

-- The oldest format whose reins can still use this database. A migration that
-- does more than add must raise it to its own number.
CREATE TABLE oldest_reader (format BIGINT NOT NULL);
INSERT INTO oldest_reader (format) VALUES (9);

-- Each try at replacing the binary or the settings file. The last good binary
-- and its successor both use this table, so its shape may never change.
CREATE TABLE swaps (
    task_id    BIGINT NOT NULL,
    attempt    BIGINT NOT NULL,
    part       TEXT NOT NULL,             -- binary or settings
    digest     TEXT NOT NULL,             -- of the new file
    replaces   TEXT NOT NULL,             -- if set, the digest that the old one must have
    status     TEXT NOT NULL,
    fault      TEXT NOT NULL DEFAULT '',
    log        TEXT NOT NULL DEFAULT '',
    ping       BIGINT NOT NULL DEFAULT 0, -- the probe, which the candidate echoes
    pong       BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (task_id, attempt)
);
