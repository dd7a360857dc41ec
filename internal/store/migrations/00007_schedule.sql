-- +goose Up

-- Reminders, jobs, watches and webhooks. One that has no run left is deleted.
CREATE TABLE schedules (
    id          INTEGER PRIMARY KEY,
    kind        TEXT NOT NULL,
    state       TEXT NOT NULL,
    chat        TEXT NOT NULL,
    direct      BOOLEAN NOT NULL,
    thread      TEXT NOT NULL,
    sender      TEXT NOT NULL,
    sender_name TEXT NOT NULL,
    language    TEXT NOT NULL,
    task_id     BIGINT NOT NULL,  -- the task that set it
    rule        TEXT NOT NULL,    -- how it repeats; empty if it does not
    zone        TEXT NOT NULL,
    due_at      BIGINT NOT NULL,
    source      TEXT NOT NULL,    -- a watch's address, or a webhook's name
    text        TEXT NOT NULL,
    given       TEXT NOT NULL,    -- the maker's request on one line, then the links that people or sites gave
    brief       TEXT NOT NULL,    -- JSON: what each job inherits
    runs        TEXT NOT NULL     -- JSON
);
CREATE INDEX schedules_due ON schedules (kind, due_at) WHERE state = 'active';
CREATE INDEX schedules_in_chat ON schedules (chat, kind, state, due_at);
CREATE INDEX schedules_of_maker ON schedules (sender, chat, due_at);
CREATE INDEX schedules_webhooks ON schedules (id) WHERE kind = 'webhook';

-- What a watch has seen. A change moves from found to seen when its job has ended well.
CREATE TABLE watched (
    schedule_id INTEGER PRIMARY KEY,
    seen        TEXT NOT NULL, -- JSON
    found       TEXT NOT NULL  -- JSON, or empty
);

CREATE TABLE webhook_deliveries (
    digest     TEXT PRIMARY KEY, -- of the webhook's name and the delivery's id
    task_id    BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX webhook_deliveries_age ON webhook_deliveries (created_at);
