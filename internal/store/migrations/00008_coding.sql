-- +goose Up

-- Every attempt of a coding task. The last of a task says what it does next.
CREATE TABLE coding_attempts (
    task_id    BIGINT NOT NULL,
    number     BIGINT NOT NULL,
    repo       TEXT NOT NULL,
    stage      TEXT NOT NULL,
    base_id    TEXT NOT NULL,
    commit_id  TEXT NOT NULL,
    has_turn   BOOLEAN NOT NULL, -- to land; one open task of a repository has it at a time
    created_at BIGINT NOT NULL,
    body       TEXT NOT NULL,    -- JSON: the diff, the report and the results
    PRIMARY KEY (task_id, number)
);
