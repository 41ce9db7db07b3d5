"""The token that the console asks for: the operator's own, or one that the service makes and keeps."""

import secrets
from contextlib import suppress

from slickdetect.errors import UsageError
from slickwatch.home import Home
from slickwatch.settings import Settings
from slickwatch.settings.addresses import LEAST_TOKEN_LENGTH


def token_in_force(settings: Settings) -> str:
    """Makes the home's token if it has none that is usable."""
    home = Home.of(settings)
    if token := settings.http_token or _kept_token(home):
        return token
    token = secrets.token_hex(16)
    try:
        home.token.unlink(missing_ok=True)
        home.token.touch(0o640)  # A home that has a group is shared with it on purpose.
        home.token.write_text(f"{token}\n")
    except OSError as error:
        raise UsageError(f"cannot write {home.token}: {error.strerror}") from None
    return token


def console_link(home: Home, address: str, *, has_own_token: bool) -> str:
    """It signs its visitor in, unless the token is the operator's own, which is never shown."""
    token = None if has_own_token else _kept_token(home)
    return f"http://{address}/" + (f"?token={token}" if token else "")


def _kept_token(home: Home) -> str | None:
    with suppress(OSError, UnicodeError):
        if len(token := home.token.read_text("ascii").strip()) >= LEAST_TOKEN_LENGTH:
            return token
    return None
