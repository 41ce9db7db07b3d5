"""What the commands for labels, models and theta share."""

import getpass
from collections.abc import Iterator
from contextlib import contextmanager

from slickwatch.home import Home
from slickwatch.settings import load_settings
from slickwatch.store import Store


@contextmanager
def opened(folder: str | None) -> Iterator[tuple[Store, Home]]:
    """The store of the home that --home or its variable names."""
    home = Home.of(load_settings({"home": folder}))
    home.require()
    with Store(home) as store:
        yield store, home


def user(who: str | None) -> str:
    """The name for the record: the one given, or else the login name."""
    try:
        return getpass.getuser() if who is None else who
    except (KeyError, OSError):  # A container's user may have no name.
        return "unknown"


def to_minutes(iso_time: str) -> str:
    return iso_time[:16].replace("T", " ")
