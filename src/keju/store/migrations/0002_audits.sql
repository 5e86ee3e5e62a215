-- A finished audit. The same audit again replaces it.
-- One that concerns questions and no model, such as their overlap with a corpus, has no runs and
-- applies to every run whose data has this hash.
CREATE TABLE audits (
    id TEXT PRIMARY KEY,
    created_at REAL NOT NULL,
    data_hash TEXT,
    body TEXT NOT NULL
);

CREATE TABLE audited_runs (
    audit TEXT NOT NULL REFERENCES audits ON DELETE CASCADE,
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    PRIMARY KEY (run, audit)
) WITHOUT ROWID;

-- An audit quotes its runs, so it goes when any of them does.
CREATE TRIGGER audits_follow_runs BEFORE DELETE ON runs BEGIN
    DELETE FROM audits WHERE id IN (SELECT audit FROM audited_runs WHERE run = old.id);
END;
