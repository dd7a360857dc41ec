-- +goose Up
CREATE TABLE lessons (
    id         INTEGER PRIMARY KEY,
    chat       TEXT NOT NULL,
    task_id    BIGINT NOT NULL,  -- in which it came to light
    about      BIGINT NOT NULL,  -- the task that went wrong; if none is known, the lesson's own id
    message_id BIGINT NOT NULL,  -- with which its text must go
    source     TEXT NOT NULL,
    topic      TEXT NOT NULL,    -- the same for mistakes of one kind; empty until it is grouped
    text       TEXT NOT NULL,
    language   TEXT NOT NULL,
    reflected  BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL,
    removed_at BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX lessons_topics ON lessons (topic, chat, id);
-- Only a query about every chat names its condition, so it draws no other from lessons_topics.
CREATE INDEX lessons_everywhere ON lessons (topic, about, source, created_at) WHERE removed_at = 0 AND topic <> '';
CREATE INDEX lessons_in_chat ON lessons (chat, id);
CREATE INDEX lessons_messages ON lessons (message_id);
CREATE INDEX lessons_about ON lessons (about);

CREATE TABLE bot_rules (
    id           INTEGER PRIMARY KEY,       -- its proposal's
    chat         TEXT NOT NULL,             -- empty for an instinct, which holds in every chat
    topic        TEXT NOT NULL,
    text         TEXT NOT NULL,
    gate         TEXT NOT NULL,             -- JSON
    first_number BIGINT NOT NULL,           -- tasks from this number on have had it
    began_at     BIGINT NOT NULL,
    ended_at     BIGINT NOT NULL DEFAULT 0,
    ended_by     BIGINT NOT NULL DEFAULT 0  -- the proposal that ended it
);
CREATE INDEX bot_rules_in_force ON bot_rules (chat, id) WHERE ended_at = 0;

-- What waits for the owner's word, other than a tool call. It does not expire.
CREATE TABLE proposals (
    id         INTEGER PRIMARY KEY,
    kind       TEXT NOT NULL,
    chat       TEXT NOT NULL,
    topic      TEXT NOT NULL,
    text       TEXT NOT NULL,
    gate       TEXT NOT NULL,  -- JSON
    basis      TEXT NOT NULL,  -- JSON
    status     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    decided_at BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX proposals_pending ON proposals (id) WHERE status = 'pending';
CREATE INDEX proposals_topics ON proposals (topic, chat, id);

CREATE TABLE reflections (
    chat     TEXT NOT NULL,
    day      TEXT NOT NULL,
    since    BIGINT NOT NULL,
    through  BIGINT NOT NULL,  -- when the last task that it covers ended
    counts   TEXT NOT NULL,    -- by code
    thoughts TEXT NOT NULL,    -- by the model
    PRIMARY KEY (chat, day)
);
CREATE INDEX reflections_days ON reflections (day, chat);

-- What nightly work was last done for, so that none is done twice.
CREATE TABLE marks (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
