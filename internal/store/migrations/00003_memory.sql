-- +goose Up
CREATE INDEX messages_replies ON messages (reply_to) WHERE reply_to <> 0;
CREATE INDEX messages_answers ON messages (chat, id) WHERE role = 'answer';

-- One version of a note. Its text and its author are in its message.
CREATE TABLE notes (
    message_id BIGINT PRIMARY KEY,
    number     BIGINT NOT NULL,                 -- the same in every version
    chat       TEXT NOT NULL,
    by_owner   BOOLEAN NOT NULL,
    direct     BOOLEAN NOT NULL,
    source     BIGINT NOT NULL,                 -- the message that asked for it
    replaces   BIGINT NOT NULL,                 -- the version before
    retired    BOOLEAN NOT NULL,                -- it says that the note holds no longer
    held_from  BIGINT NOT NULL,
    learned_at BIGINT NOT NULL,
    closed_at  BIGINT NOT NULL DEFAULT 0,       -- when we learned the next version
    heat       DOUBLE PRECISION NOT NULL,       -- as it was at warmed_at
    warmed_at  BIGINT NOT NULL,
    place      TEXT NOT NULL,                   -- resident, listed (in the catalogue) or empty
    proposal   BIGINT NOT NULL DEFAULT 0,       -- the number under which the owner was asked
    consent    TEXT NOT NULL DEFAULT ''
);
CREATE INDEX notes_versions ON notes (chat, number, message_id);
CREATE INDEX notes_placed ON notes (chat, place, number) WHERE place <> '';
CREATE INDEX notes_proposed ON notes (proposal) WHERE proposal <> 0;

-- The owner's standing instructions. A chat's newest row is in force.
CREATE TABLE instructions (
    id   INTEGER PRIMARY KEY,
    chat TEXT NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX instructions_in_chat ON instructions (chat, id);

-- What a model made of a run of messages.
CREATE TABLE digests (
    chat        TEXT NOT NULL,
    first_at    BIGINT NOT NULL,
    fingerprint TEXT NOT NULL,   -- of the run's ids and texts
    first_id    BIGINT NOT NULL,
    last_at     BIGINT NOT NULL,
    messages    BIGINT NOT NULL,
    text        TEXT NOT NULL,
    PRIMARY KEY (chat, first_at, fingerprint)
);

-- The messages that a task's tools have shown it, so that erasing can follow them.
CREATE TABLE readings (
    task_id  BIGINT NOT NULL,
    chat     TEXT NOT NULL,
    least_id BIGINT NOT NULL,
    most_id  BIGINT NOT NULL,
    request  BIGINT NOT NULL, -- the task's message
    PRIMARY KEY (task_id, chat, least_id, most_id)
) WITHOUT ROWID;
CREATE INDEX readings_of_chat ON readings (chat, most_id);

-- When each channel could hear its chats.
CREATE TABLE listening (
    channel       TEXT NOT NULL,
    began_at      BIGINT NOT NULL,
    heard_at      BIGINT NOT NULL,
    mentions_only BOOLEAN NOT NULL,
    PRIMARY KEY (channel, began_at)
) WITHOUT ROWID;

-- Those who have asked not to be recorded.
CREATE TABLE forgotten (account TEXT PRIMARY KEY) WITHOUT ROWID;
