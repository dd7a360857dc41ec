-- +goose Up

-- What each channel keeps for itself. It holds credentials, so nothing shows or exports it.
CREATE TABLE channel_state (
    channel TEXT NOT NULL,
    name    TEXT NOT NULL,
    value   BLOB,
    PRIMARY KEY (channel, name)
);
