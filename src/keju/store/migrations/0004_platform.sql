CREATE TABLE teams (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    created_at REAL NOT NULL
);

-- Only hashes are kept. A token with no team is the operator's.
CREATE TABLE tokens (
    hash BLOB PRIMARY KEY,
    team INTEGER UNIQUE REFERENCES teams
);

CREATE TABLE sign_ins (
    hash BLOB PRIMARY KEY,
    token BLOB NOT NULL REFERENCES tokens ON DELETE CASCADE,
    expires_at REAL NOT NULL
);

-- `revision` rises with every change to an entry, so that a leaderboard can be cached.
CREATE TABLE rounds (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    state TEXT NOT NULL DEFAULT 'draft',
    cap INTEGER NOT NULL,
    released INTEGER NOT NULL DEFAULT 0,
    revision INTEGER NOT NULL DEFAULT 0,
    opened_at REAL,
    closed_at REAL,
    spec TEXT NOT NULL
);

-- A round's own copy of its questions and prompts. Questions of one `unit` are not independent,
-- and lie in one half. `counts` says whether the question enters the headline score.
CREATE TABLE round_questions (
    round INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
    task INTEGER NOT NULL,
    position INTEGER NOT NULL,
    fingerprint TEXT NOT NULL,
    unit INTEGER NOT NULL,
    is_private INTEGER NOT NULL,
    counts INTEGER NOT NULL,
    body TEXT NOT NULL,
    messages TEXT NOT NULL,
    PRIMARY KEY (round, task, position)
);

CREATE INDEX round_questions_by_fingerprint ON round_questions (fingerprint, round);

-- One model of one team in one round. `standing` is what the Ladder has released and `final` the
-- result on the private half; each has its per-question scores beside it.
CREATE TABLE entries (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    round INTEGER NOT NULL REFERENCES rounds,
    team INTEGER NOT NULL REFERENCES teams,
    model TEXT NOT NULL,
    is_public INTEGER NOT NULL,
    size REAL,
    weights TEXT,
    standing TEXT,
    standing_scores BLOB,
    final TEXT,
    final_scores BLOB,
    UNIQUE (round, team, model)
);

CREATE TRIGGER entry_changed AFTER UPDATE ON entries BEGIN
    UPDATE rounds SET revision = revision + 1 WHERE number = NEW.round;
END;

-- `endpoint` says where a job asks. The team's key is never stored.
CREATE TABLE submissions (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    entry INTEGER NOT NULL REFERENCES entries,
    way TEXT NOT NULL,
    state TEXT NOT NULL,
    created_at REAL NOT NULL,
    endpoint TEXT,
    done INTEGER NOT NULL DEFAULT 0,
    message TEXT NOT NULL DEFAULT '',
    improved INTEGER
);

CREATE INDEX submissions_by_entry ON submissions (entry);
