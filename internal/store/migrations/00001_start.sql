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
    parent      BIGINT NOT NULL DEFAULT 0,  -- as in the brief
    brief       TEXT NOT NULL DEFAULT '{}', -- JSON
    repository  TEXT NOT NULL DEFAULT '', -- that it works on, so that only that one's node claims it
    language    TEXT NOT NULL,
    status      TEXT NOT NULL,
    waits_for   TEXT NOT NULL DEFAULT '',
    woken_in    TEXT NOT NULL DEFAULT '',   -- the chat in which it was last approved, resumed or retried
    at_head     BOOLEAN NOT NULL,           -- first in its lane, and neither waiting nor ended
    holder      TEXT NOT NULL DEFAULT '',   -- the process that runs it
    epoch       BIGINT NOT NULL DEFAULT 0,  -- rises with each claim
    crashes     BIGINT NOT NULL DEFAULT 0,
    achieved    BOOLEAN NOT NULL DEFAULT FALSE, -- it is done, and its answer admits no failure
    cause       TEXT NOT NULL DEFAULT '',   -- why it failed, for the operator
    created_at  BIGINT NOT NULL,
    ready_at    BIGINT NOT NULL,            -- when it last joined its lane
    ended_at    BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX bot_tasks_heads ON bot_tasks (holder, chat, id) WHERE at_head;
CREATE INDEX bot_tasks_lanes ON bot_tasks (lane, id) WHERE ended_at = 0;
CREATE INDEX bot_tasks_offspring ON bot_tasks (parent) WHERE parent <> 0;
CREATE INDEX bot_tasks_asking ON bot_tasks (chat, sender) WHERE waits_for = 'answer';
-- A query must name its own lower bound before "ended_at > 0": SQLite seeks by the first that it meets.
CREATE INDEX bot_tasks_ended ON bot_tasks (ended_at) WHERE ended_at > 0;
CREATE INDEX bot_tasks_cut_short ON bot_tasks (status, id) WHERE status IN ('failed', 'cancelled');
CREATE INDEX bot_tasks_changes ON bot_tasks (id) WHERE kind IN ('coding', 'settings');

-- What the model and the verifier said, in order. A task resumes from here.
CREATE TABLE task_steps (
    task_id       BIGINT NOT NULL,
    seq           BIGINT NOT NULL,
    kind          TEXT NOT NULL,
    model         TEXT NOT NULL,
    input_tokens  BIGINT NOT NULL,
    cached_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    cost          BIGINT NOT NULL,          -- in millionths, as is all money
    created_at    BIGINT NOT NULL,
    body          TEXT NOT NULL,            -- JSON
    PRIMARY KEY (task_id, seq)
) WITHOUT ROWID;

-- First drafts that made claims: a row for each kind of contradiction, or one with none.
CREATE TABLE first_drafts (
    created_at BIGINT NOT NULL,
    task_id    BIGINT NOT NULL,
    fault      TEXT NOT NULL,
    model      TEXT NOT NULL,
    PRIMARY KEY (created_at, task_id, fault)
) WITHOUT ROWID;
CREATE INDEX first_drafts_false ON first_drafts (task_id) WHERE fault <> '';

CREATE TABLE tool_use_log (
    task_id    BIGINT NOT NULL,
    step       BIGINT NOT NULL,
    position   BIGINT NOT NULL,
    call_id    TEXT NOT NULL,
    tool       TEXT NOT NULL,
    effect     TEXT NOT NULL,
    outcome    TEXT NOT NULL,
    reason     TEXT NOT NULL,
    usage      TEXT NOT NULL DEFAULT '',    -- JSON and a comma, for each call that it made to a model
    started_at BIGINT NOT NULL,
    ended_at   BIGINT NOT NULL,
    args       TEXT NOT NULL,
    output     TEXT NOT NULL,
    receipt    TEXT NOT NULL DEFAULT '',    -- the bot's own words, which end the reply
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
    priority     BIGINT NOT NULL DEFAULT 0,
    in_reply_to  TEXT NOT NULL DEFAULT '',  -- a platform's key, if no task gives one
    brief        BIGINT NOT NULL DEFAULT 0, -- the length that it was shortened to
    reopened     BOOLEAN NOT NULL DEFAULT FALSE, -- its chat opened during this attempt
    file         TEXT NOT NULL DEFAULT '',  -- a path in its chat's workspace
    until_up     TEXT NOT NULL DEFAULT '',       -- a channel whose recovery makes it stale
    stale        BOOLEAN NOT NULL DEFAULT FALSE,
    asks         BOOLEAN NOT NULL,          -- its delivery starts the clock of approvals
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
CREATE INDEX outbox_heads ON outbox (holder, channel, due_at, priority DESC) WHERE at_head;
CREATE INDEX outbox_held ON outbox (chat) WHERE status = 'held';
-- Partial, or it would draw other queries away from their smaller indexes.
CREATE INDEX outbox_until_up ON outbox (until_up) WHERE until_up <> '';
CREATE INDEX outbox_shown ON outbox (chat, id) WHERE parts_sent > 0 OR status IN ('sending', 'unknown');
CREATE INDEX outbox_lanes ON outbox (lane, id) WHERE ended_at = 0;
CREATE INDEX outbox_lost ON outbox (created_at) WHERE status IN ('refused', 'expired', 'unknown');
CREATE INDEX outbox_tasks ON outbox (task_id);

-- Lasting troubles that the owner has already been told of.
CREATE TABLE troubles (
    owner_chat TEXT NOT NULL,
    name       TEXT NOT NULL,
    seen_at    BIGINT NOT NULL,
    PRIMARY KEY (owner_chat, name)
);

-- The owner's yes or no to one exact action.
CREATE TABLE approvals (
    id            INTEGER PRIMARY KEY,
    task_id       BIGINT NOT NULL,
    step          BIGINT NOT NULL,
    position      BIGINT NOT NULL,
    chat          TEXT NOT NULL,
    schedule_id   BIGINT NOT NULL,                 -- if set, "always" holds for that schedule alone
    account       TEXT NOT NULL,
    by_owner      BOOLEAN NOT NULL,
    after_reading BOOLEAN NOT NULL,                -- asked only because the task read untrusted text
    action        TEXT NOT NULL,                   -- JSON
    status        TEXT NOT NULL,
    standing      BOOLEAN NOT NULL DEFAULT FALSE,  -- approved "always", and not undone
    decided_by    TEXT NOT NULL DEFAULT '',
    remark        TEXT NOT NULL DEFAULT '',        -- the owner's reason for a no
    life          BIGINT NOT NULL,                 -- milliseconds from delivery
    created_at    BIGINT NOT NULL,
    delivered_at  BIGINT NOT NULL DEFAULT 0,
    expires_at    BIGINT NOT NULL,
    decided_at    BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX approvals_pending ON approvals (id) WHERE status = 'pending';
CREATE INDEX approvals_standing ON approvals (chat) WHERE standing;
CREATE INDEX approvals_tasks ON approvals (task_id);

-- The letter that tells the owner of an approval, on each channel.
CREATE TABLE approval_notices (
    approval_id BIGINT NOT NULL,
    channel     TEXT NOT NULL,
    letter_id   BIGINT NOT NULL,
    PRIMARY KEY (approval_id, channel)
);

-- What the owner has said of an account ("@channel:user"), a chat, or the whole bot ("").
CREATE TABLE flags (
    subject TEXT NOT NULL,
    flag    TEXT NOT NULL,
    detail  TEXT NOT NULL,
    PRIMARY KEY (subject, flag)
) WITHOUT ROWID;

-- The groups that we have heard from. Each gets a number when it is first listed.
CREATE TABLE group_chats (
    id     TEXT PRIMARY KEY,
    number BIGINT NOT NULL DEFAULT 0,
    name   TEXT NOT NULL DEFAULT '',
    opt_in BOOLEAN NOT NULL DEFAULT FALSE -- it began disabled
) WITHOUT ROWID;

CREATE TABLE pairing_codes (
    digest     TEXT PRIMARY KEY,
    expires_at BIGINT NOT NULL
);

-- Counts that start again when their window ends.
CREATE TABLE tallies (
    name    TEXT PRIMARY KEY,
    count   BIGINT NOT NULL,
    ends_at BIGINT NOT NULL
) WITHOUT ROWID;

-- A day's spending by an account, a chat, or everyone, named as in flags.
CREATE TABLE spending (
    day       TEXT NOT NULL,
    subject   TEXT NOT NULL,
    tokens    BIGINT NOT NULL DEFAULT 0,
    cost      BIGINT NOT NULL DEFAULT 0,
    token_cap BIGINT NOT NULL DEFAULT 0, -- set by the owner for this day; 0: as in the settings
    cost_cap  BIGINT NOT NULL DEFAULT 0,
    PRIMARY KEY (day, subject)
) WITHOUT ROWID;
