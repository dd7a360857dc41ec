-- +goose Up
-- Times are Unix milliseconds, and 0 means "not yet".

-- The one sequence for everything that a person refers to by number.
CREATE TABLE numbers (last BIGINT NOT NULL);
INSERT INTO numbers (last) VALUES (0);

CREATE TABLE messages (
    id           INTEGER PRIMARY KEY AUTOINCREMENT, -- never reused: the search index follows it
    chat         TEXT NOT NULL,
    platform_key TEXT,                      -- NULL for the bot's own answers
    thread       TEXT NOT NULL,
    role         TEXT NOT NULL,             -- talk, request or answer
    sender       TEXT NOT NULL,
    sender_name  TEXT NOT NULL,
    text         TEXT NOT NULL,
    sent_at      BIGINT NOT NULL,
    reply_to     BIGINT NOT NULL DEFAULT 0, -- for an answer: its request
    task_id      BIGINT NOT NULL DEFAULT 0  -- for an answer: the task that made it
);
CREATE UNIQUE INDEX messages_once ON messages (chat, platform_key) WHERE platform_key IS NOT NULL;
CREATE INDEX messages_in_chat ON messages (chat, id);
CREATE INDEX messages_in_thread ON messages (chat, thread, id);
CREATE INDEX messages_requests ON messages (chat, thread, sender, id) WHERE role = 'request';

CREATE TABLE bot_tasks (
    id          INTEGER PRIMARY KEY,
    kind        TEXT NOT NULL,
    lane        TEXT NOT NULL,
    chat        TEXT NOT NULL,
    direct      BOOLEAN NOT NULL,
    thread      TEXT NOT NULL,
    sender      TEXT NOT NULL,
    sender_name TEXT NOT NULL,
    message_id  BIGINT NOT NULL,
    request     TEXT NOT NULL,
    language    TEXT NOT NULL,
    status      TEXT NOT NULL,
    at_head     BOOLEAN NOT NULL,           -- first in its lane, and not ended
    holder      TEXT NOT NULL DEFAULT '',   -- the process that runs it
    epoch       BIGINT NOT NULL DEFAULT 0,  -- rises with each claim
    crashes     BIGINT NOT NULL DEFAULT 0,
    cause       TEXT NOT NULL DEFAULT '',   -- why it failed, for the operator
    created_at  BIGINT NOT NULL,
    ended_at    BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX bot_tasks_heads ON bot_tasks (holder, id) WHERE at_head;
CREATE INDEX bot_tasks_lanes ON bot_tasks (lane, id) WHERE ended_at = 0;

-- What the model and the verifier said, in order. A task resumes from here.
CREATE TABLE task_steps (
    task_id       BIGINT NOT NULL,
    seq           BIGINT NOT NULL,
    kind          TEXT NOT NULL,
    model         TEXT NOT NULL,
    input_tokens  BIGINT NOT NULL,
    cached_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    created_at    BIGINT NOT NULL,
    body          TEXT NOT NULL,            -- JSON
    PRIMARY KEY (task_id, seq)
) WITHOUT ROWID;

CREATE TABLE tool_use_log (
    task_id    BIGINT NOT NULL,
    step       BIGINT NOT NULL,
    position   BIGINT NOT NULL,
    call_id    TEXT NOT NULL,
    tool       TEXT NOT NULL,
    effect     TEXT NOT NULL,
    outcome    TEXT NOT NULL,
    reason     TEXT NOT NULL,
    started_at BIGINT NOT NULL,
    ended_at   BIGINT NOT NULL,
    args       TEXT NOT NULL,
    output     TEXT NOT NULL,
    PRIMARY KEY (task_id, step, position)
);

CREATE TABLE outbox (
    id           INTEGER PRIMARY KEY,
    task_id      BIGINT NOT NULL,           -- 0 for a notice
    lane         TEXT NOT NULL,             -- its task's, or the chat for a notice
    channel      TEXT NOT NULL,
    chat         TEXT NOT NULL,
    thread       TEXT NOT NULL,
    addressee    TEXT NOT NULL,
    text         TEXT NOT NULL,
    status       TEXT NOT NULL,
    at_head      BOOLEAN NOT NULL,          -- first in its lane, and not ended
    holder       TEXT NOT NULL DEFAULT '',  -- the process that is sending it
    parts_sent   BIGINT NOT NULL DEFAULT 0,
    failures     BIGINT NOT NULL DEFAULT 0,
    unsure_since BIGINT NOT NULL DEFAULT 0, -- when we lost sight of a send that may have landed
    cause        TEXT NOT NULL DEFAULT '',
    created_at   BIGINT NOT NULL,
    due_at       BIGINT NOT NULL,
    ended_at     BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX outbox_heads ON outbox (holder, channel, due_at) WHERE at_head;
CREATE INDEX outbox_lanes ON outbox (lane, id) WHERE ended_at = 0;
CREATE INDEX outbox_tasks ON outbox (task_id);

-- Lasting troubles that the owner has already been told of.
CREATE TABLE troubles (
    owner_chat TEXT NOT NULL,
    name       TEXT NOT NULL,
    seen_at    BIGINT NOT NULL,
    PRIMARY KEY (owner_chat, name)
);
