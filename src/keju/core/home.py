"""Where keju keeps the store, downloads and settings."""

import os
from pathlib import Path

from platformdirs import user_data_path


def home() -> Path:
    chosen = os.environ.get("KEJU_HOME", "").strip()
    return Path(chosen).expanduser() if chosen else user_data_path("keju", appauthor=False)
