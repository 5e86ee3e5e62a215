-- A run keeps its questions, so that it can be shown and exported without the data files.
-- Runs on the same questions share one set.
CREATE TABLE question_sets (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    hash TEXT NOT NULL UNIQUE
);

CREATE TABLE questions (
    question_set INTEGER NOT NULL REFERENCES question_sets ON DELETE CASCADE,
    position INTEGER NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (question_set, position)
);

-- AUTOINCREMENT, because a fresh run tells old replies from new ones by their id.
-- A failure, or a reply that was made elsewhere, has no cache key.
CREATE TABLE replies (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    cache_key BLOB,
    made_at REAL NOT NULL,
    input_tokens INTEGER,
    output_tokens INTEGER,
    stop TEXT NOT NULL,
    detail TEXT NOT NULL,
    logprobs TEXT,
    text TEXT NOT NULL,
    reasoning TEXT NOT NULL,
    messages TEXT NOT NULL
);

CREATE INDEX replies_by_cache_key ON replies (cache_key) WHERE cache_key IS NOT NULL;

-- The fingerprint covers all that could change a score; each --fresh adds an edition of it.
-- A run uses no cached reply whose id is below its watermark.
CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    fingerprint TEXT NOT NULL,
    edition INTEGER NOT NULL,
    watermark INTEGER NOT NULL,
    question_set INTEGER NOT NULL REFERENCES question_sets,
    created_at REAL NOT NULL,
    spec TEXT NOT NULL,
    state TEXT NOT NULL,
    UNIQUE (fingerprint, edition)
);

CREATE TABLE records (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    repeat INTEGER NOT NULL,
    variant TEXT NOT NULL,
    reply INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    answer TEXT,
    rule TEXT NOT NULL,
    span_start INTEGER,
    span_end INTEGER,
    shots INTEGER NOT NULL,
    passages TEXT,
    PRIMARY KEY (run, position, repeat, variant)
) WITHOUT ROWID;

CREATE TABLE suite_runs (
    id TEXT PRIMARY KEY,
    created_at REAL NOT NULL,
    spec TEXT NOT NULL
);
