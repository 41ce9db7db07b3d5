"""What the service refuses to start with. `slickwatch check` asks the same questions."""

import os
from pathlib import Path

from slickdetect.errors import UsageError
from slickwatch.alerts.keys import Key, Keys
from slickwatch.home import Home
from slickwatch.settings import Settings
from slickwatch.settings.addresses import is_local


def checked_inbox(settings: Settings, home: Home) -> Path:
    """The folder to watch, or a UsageError if it is missing or holds the home."""
    inbox = home.inbox_of(settings)
    if inbox != home.inbox and not os.path.isdir(inbox):  # noqa: PTH112 (Path's raises on a closed parent)
        raise UsageError(f"the inbox {inbox} is not a folder; create it, or leave --inbox out")
    if home.root.resolve().is_relative_to(inbox.resolve()):
        raise UsageError(f"the home lies inside the inbox {inbox}, so reports would be taken for scenes")
    return inbox


def checked_keys(settings: Settings, home: Home) -> tuple[Keys, Key | None]:
    """The home's keys, and the service's own if there are any."""
    keys = Keys(home.keys)
    own = keys.own()
    for address in (settings.publish, settings.replay):
        if not (own or settings.open_feed or is_local(address)):
            raise UsageError(
                f"anyone who can reach {address} could read every alert; make keys with "
                "`slickwatch keys add NAME`, or ask for that with --open-feed"
            )
    return keys, own
