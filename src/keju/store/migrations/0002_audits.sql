-- A finished audit. The same audit again replaces it.
CREATE TABLE audits (
    id TEXT PRIMARY KEY,
    created_at REAL NOT NULL,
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
