-- +goose Up

-- What each channel keeps for itself. It holds credentials, so nothing shows or exports it.
CREATE TABLE channel_state (
    channel TEXT NOT NULL,
    name    TEXT NOT NULL,
    value   BLOB,
    PRIMARY KEY (channel, name)
);

CREATE TABLE channel_health (
    channel TEXT PRIMARY KEY,
    holder  TEXT NOT NULL,            -- the process that serves it
    state   TEXT NOT NULL,
    cause   TEXT NOT NULL,
    link    TEXT NOT NULL DEFAULT '', -- to the QR code that waits for a scan
    since   BIGINT NOT NULL,          -- when it last came up, or ceased to be
    told_in TEXT NOT NULL DEFAULT '', -- where the owner heard of this outage
    told_qr BOOLEAN NOT NULL DEFAULT FALSE
);

ALTER TABLE outbox ADD COLUMN priority BIGINT NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD COLUMN in_reply_to TEXT NOT NULL DEFAULT '';     -- a platform's key, if no task gives one
ALTER TABLE outbox ADD COLUMN brief BIGINT NOT NULL DEFAULT 0;          -- the length that it was shortened to
ALTER TABLE outbox ADD COLUMN reopened BOOLEAN NOT NULL DEFAULT FALSE;  -- its chat opened during this attempt
ALTER TABLE outbox ADD COLUMN file TEXT NOT NULL DEFAULT '';            -- a path in its chat's workspace
DROP INDEX outbox_heads;
CREATE INDEX outbox_heads ON outbox (holder, channel, due_at, priority DESC) WHERE at_head;
CREATE INDEX outbox_held ON outbox (chat) WHERE status = 'held';
CREATE INDEX outbox_shown ON outbox (chat, id) WHERE parts_sent > 0 OR status IN ('sending', 'unknown');

ALTER TABLE group_chats ADD COLUMN name TEXT NOT NULL DEFAULT '';
ALTER TABLE group_chats ADD COLUMN opt_in BOOLEAN NOT NULL DEFAULT FALSE; -- it began disabled

-- How like a bot's an account's last requests in a chat have been.
CREATE TABLE exchanges (
    chat      TEXT NOT NULL,
    sender    TEXT NOT NULL,
    letter_id BIGINT NOT NULL, -- the last that it answered
    digest    BIGINT NOT NULL, -- of what it said
    points    BIGINT NOT NULL,
    PRIMARY KEY (chat, sender)
);
