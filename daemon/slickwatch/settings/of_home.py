"""A home's settings for the console, retraining and commands: those that its next scene is searched with."""

from collections.abc import Mapping

from slickwatch.home import Home
from slickwatch.settings import Settings, load_settings
from slickwatch.store import Store


def given_settings(home: Home, flags: Mapping[str, object] | None = None) -> Settings:
    """Before the store's choices: what the running service was given, or else what the file says."""
    running = home.read_running() or {}
    return load_settings({**(flags or {}), "home": home.root}, service=running.get("given"))


def settings_in_force(store: Store, home: Home, flags: Mapping[str, object] | None = None) -> Settings:
    """The given settings under the store's latest choices. This process's own `flags` come first."""
    return given_settings(home, flags).with_choices(store.choices())
