-- +goose Up

-- With a shared database the workspaces are kept here. On SQLite these tables stay empty.

-- A path is bytes, since a command can make any name.
CREATE TABLE files (
    folder  TEXT NOT NULL,
    path    BLOB NOT NULL,
    mode    BIGINT NOT NULL,
    size    BIGINT NOT NULL,
    digest  TEXT NOT NULL,
    content TEXT NOT NULL, -- names its chunks; a link's is its target
    made_at BIGINT NOT NULL,
    PRIMARY KEY (folder, path)
);

CREATE TABLE file_chunks (
    content TEXT NOT NULL,
    seq     BIGINT NOT NULL,
    data    BLOB NOT NULL,
    PRIMARY KEY (content, seq)
);

-- Content that is no file's: on its way in, or on its way out.
CREATE TABLE loose_content (
    content    TEXT PRIMARY KEY,
    folder     TEXT NOT NULL,
    kept_until BIGINT NOT NULL
);
CREATE INDEX loose_content_due ON loose_content (kept_until);

-- Has each node look at its copy of a folder, which is named by a digest.
CREATE TABLE file_erasures (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    folder    TEXT NOT NULL,
    erased_at BIGINT NOT NULL
);

-- Shared files that a node is downloading, or has lately failed to.
CREATE TABLE file_arrivals (
    folder     TEXT NOT NULL,
    path       TEXT NOT NULL,
    process    TEXT NOT NULL,
    failed     BOOLEAN NOT NULL DEFAULT FALSE,
    over_bytes BIGINT NOT NULL DEFAULT 0,
    began_at   BIGINT NOT NULL,
    PRIMARY KEY (folder, path)
);

-- The node on which a repository's coding tasks run.
CREATE TABLE repository_homes (
    repo    TEXT PRIMARY KEY,
    node    TEXT NOT NULL,
    process TEXT NOT NULL
);
