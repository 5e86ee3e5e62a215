"""Types, errors and text utilities that every other package shares."""
