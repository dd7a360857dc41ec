-- +goose Up

-- The pages that a chat's tasks have read, so that they outlast their links.
CREATE TABLE texts (
    id       INTEGER PRIMARY KEY AUTOINCREMENT,
    chat     TEXT NOT NULL,
    page_key TEXT NOT NULL,   -- the same for every link to one page
    task_id  BIGINT NOT NULL,
    request  BIGINT NOT NULL, -- the task's message
    saved_at BIGINT NOT NULL,
    address  TEXT NOT NULL,
    title    TEXT NOT NULL,
    details  TEXT NOT NULL,   -- JSON
    body     TEXT NOT NULL
);
CREATE INDEX texts_by_key ON texts (chat, page_key);
CREATE INDEX texts_by_time ON texts (chat, saved_at);
CREATE INDEX texts_of_task ON texts (task_id);
