"""Plan, look up the cache, ask, resume and score."""
