-- +goose Up

-- What each channel keeps for itself. It holds credentials, so nothing shows or exports it.
CREATE TABLE channel_state (
    channel TEXT NOT NULL,
    name    TEXT NOT NULL,
    value   BLOB,
    -- The rest is set for a message that the channel keeps back.
    kept_at BIGINT NOT NULL DEFAULT 0,
    words   TEXT NOT NULL DEFAULT '',
    about   TEXT NOT NULL DEFAULT '', -- whose it may be: chats and accounts, each between spaces
    PRIMARY KEY (channel, name)
);
CREATE INDEX channel_state_kept ON channel_state (kept_at) WHERE kept_at > 0;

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

<<<<<<< HEAD
ALTER TABLE outbox ADD COLUMN priority BIGINT NOT NULL DEFAULT 0;
ALTER TABLE outbox ADD COLUMN in_reply_to TEXT NOT NULL DEFAULT '';     -- a platform's key, if no task gives one
ALTER TABLE outbox ADD COLUMN brief BIGINT NOT NULL DEFAULT 0;          -- the length that it was shortened to
ALTER TABLE outbox ADD COLUMN reopened BOOLEAN NOT NULL DEFAULT FALSE;  -- its chat opened during this attempt
ALTER TABLE outbox ADD COLUMN until_up TEXT NOT NULL DEFAULT '';        -- a channel whose recovery makes it stale
ALTER TABLE outbox ADD COLUMN stale BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX outbox_until_up ON outbox (until_up) WHERE until_up <> '';
DROP INDEX outbox_heads;
CREATE INDEX outbox_heads ON outbox (holder, channel, due_at, priority DESC) WHERE at_head;
CREATE INDEX outbox_held ON outbox (chat) WHERE status = 'held';
CREATE INDEX outbox_shown ON outbox (chat, id) WHERE parts_sent > 0 OR status IN ('sending', 'unknown');

ALTER TABLE group_chats ADD COLUMN name TEXT NOT NULL DEFAULT '';
ALTER TABLE group_chats ADD COLUMN opt_in BOOLEAN NOT NULL DEFAULT FALSE; -- it began disabled

=======
>>>>>>> main
-- How like a bot's an account's last requests in a chat have been.
CREATE TABLE exchanges (
    chat      TEXT NOT NULL,
    sender    TEXT NOT NULL,
    letter_id BIGINT NOT NULL, -- the last that it answered
    digest    BIGINT NOT NULL, -- of what it said
    points    BIGINT NOT NULL,
    PRIMARY KEY (chat, sender)
);
