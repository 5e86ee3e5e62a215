"""Rounds, teams, submissions and the site. Only `web` needs the `server` extra."""
