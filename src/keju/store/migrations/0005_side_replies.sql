-- Replies that were asked for on a run's behalf and that none of its records names: a judge's, a
-- reader model's, and the refusals of a prompt that was then shortened. They quote its questions.
CREATE TABLE side_replies (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    reply INTEGER NOT NULL,
    PRIMARY KEY (run, reply)
) WITHOUT ROWID;
