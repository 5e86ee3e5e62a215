"""Finds and reads the user's settings file."""

from pathlib import Path
from typing import TYPE_CHECKING

from keju.core.errors import InputError
from keju.core.home import home

if TYPE_CHECKING:
    from keju.models.hosted.settings_schema import ProviderEntry


def load_settings(chosen: Path | None) -> dict[str, "ProviderEntry"]:
    """The entries by provider. The default file need not exist."""
    path = Path(chosen).expanduser() if chosen else home() / "settings.toml"
    try:
        text = _decode(path.read_bytes())
    except OSError as error:
        if not chosen and isinstance(error, FileNotFoundError | NotADirectoryError):
            return {}
        raise InputError(f"Cannot read the settings file {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"The settings file {path} is not text. Save it as UTF-8.") from None
    # pydantic is slow to import, and most runs have no settings.
    from keju.models.hosted.settings_schema import parse_settings

    return parse_settings(text.replace("\r\n", "\n").replace("\r", "\n"), path)


def _decode(data: bytes) -> str:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):
        return data.decode("utf-16")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("gb18030")
