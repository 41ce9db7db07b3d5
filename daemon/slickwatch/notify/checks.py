"""What can be told about routes without sending anything."""

import socket
from typing import TYPE_CHECKING

from slickdetect.errors import UsageError
from slickwatch.home import Home
from slickwatch.settings import Settings
from slickwatch.settings.addresses import host_and_port
from slickwatch.settings.routes import Route

if TYPE_CHECKING:
    from slickwatch.notify.destination import AppriseDestination


def destination_of(route: Route, home: Home) -> "AppriseDestination":
    """Raises UsageError. Apprise is loaded only here, so a service without routes pays nothing for it."""
    from slickwatch.notify.destination import AppriseDestination

    try:
        return AppriseDestination(route.address(home.root))
    except UsageError as error:
        raise UsageError(f"the route {route.name} cannot use its address: {error}") from None


def check_zones(route: Route, settings: Settings) -> None:
    """A misspelt zone would page nobody, without a word. Raises UsageError."""
    if not route.zones:
        return
    from slickdetect.geo.zones import load_zones

    known = load_zones(settings.watch_zones).names if settings.watch_zones else []
    folded = {name.casefold() for name in known}
    if unknown := [zone for zone in route.zones if zone.casefold() not in folded]:
        hint = f"the watch zones are {', '.join(known[:10])}" if known else "set watch_zones"
        raise UsageError(f"the route {route.name} names a zone that does not exist: {unknown[0]}; {hint}")


def console_url(settings: Settings) -> str | None:
    """Where links lead: to the public address, or else to where the console listens."""
    if settings.console_url or settings.http == "off":
        return settings.console_url
    host, port = host_and_port(settings.http)
    return f"http://{socket.gethostname()}:{port}" if host in ("0.0.0.0", "::") else f"http://{settings.http}"
