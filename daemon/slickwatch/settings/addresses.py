"""Whether other machines can reach an address that the service listens on."""

import ipaddress

from slickdetect.errors import UsageError
from slickwatch.settings import Settings

LEAST_TOKEN_LENGTH = 16


def host_and_port(address: str) -> tuple[str, int]:
    """Split HOST:PORT. An IPv6 host loses its brackets."""
    host, _, port = address.rpartition(":")
    return host.strip("[]"), int(port)


def is_loopback(host: str) -> bool:
    """By spelling alone: any other name could be pointed at this machine by whoever owns it."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def is_local(address: str) -> bool:
    """Of a ZeroMQ address, which may also name an interface."""
    if address.startswith("ipc://"):
        return True
    host, _ = host_and_port(address.removeprefix("tcp://"))
    return host == "lo" or is_loopback(host)


def check_token(settings: Settings) -> None:
    """Refuse a weak token, and a console off loopback without one."""
    if settings.http == "off":
        return
    if (token := settings.http_token) is not None:
        if not (len(token) >= LEAST_TOKEN_LENGTH and token.isascii() and token.isprintable()):
            raise UsageError(f"the console's token must be {LEAST_TOKEN_LENGTH} or more ASCII characters")
    elif not is_loopback(host_and_port(settings.http)[0]):
        raise UsageError(
            f"other machines could reach a console on {settings.http}, so it needs a token: "
            "set SLICKWATCH_HTTP_TOKEN, for example to the output of `openssl rand -hex 16`"
        )
