-- One judge, with one prompt and one set of sampling settings, on one run.
CREATE TABLE judgings (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    fingerprint TEXT NOT NULL,
    model TEXT NOT NULL,
    signature TEXT NOT NULL,
    judged_at REAL NOT NULL,
    UNIQUE (run, fingerprint)
);

-- A NULL label is a verdict that could not be read. `reply` is what the judge wrote.
CREATE TABLE verdicts (
    judging INTEGER NOT NULL REFERENCES judgings ON DELETE CASCADE,
    position INTEGER NOT NULL,
    label TEXT,
    reply TEXT NOT NULL,
    PRIMARY KEY (judging, position)
) WITHOUT ROWID;

-- What people wrote in a blind sample. Every judge of the run is measured against these.
CREATE TABLE sample_labels (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    position INTEGER NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (run, position)
) WITHOUT ROWID;
