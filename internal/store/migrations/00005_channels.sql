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
    qr      TEXT NOT NULL DEFAULT '', -- the code that waits for a scan
    link    TEXT NOT NULL DEFAULT '', -- to a picture of it
    since   BIGINT NOT NULL,          -- when it last came up, or ceased to be
    told_in TEXT NOT NULL DEFAULT '', -- where the owner heard of this outage
    told_qr BOOLEAN NOT NULL DEFAULT FALSE
);

-- How like a bot's an account's last requests in a chat have been.
CREATE TABLE exchanges (
    chat      TEXT NOT NULL,
    sender    TEXT NOT NULL,
    letter_id BIGINT NOT NULL, -- the last that it answered
    digest    BIGINT NOT NULL, -- of what it said
    points    BIGINT NOT NULL,
    PRIMARY KEY (chat, sender)
);

-- The console's login links and logged-in browsers, by the digest of each one's secret.
CREATE TABLE console_logins (
    digest     TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);
