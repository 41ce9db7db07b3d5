"""`slickwatch notify`."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Annotated

import typer

from slickdetect.errors import UsageError
from slickwatch.cli import flags
from slickwatch.cli.terminal import tell
from slickwatch.errors import DeliveryError
from slickwatch.home import Home
from slickwatch.settings import FILE_NAME, Settings, load_settings
from slickwatch.settings.routes import Route

app = typer.Typer(help="Try the routes by which people are told of alerts.", no_args_is_help=True)


@app.command("test")
def try_routes(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="A route. Default: all.")] = None,
    home: flags.Home = None,
) -> None:
    """Send a test message, with a picture, down a route.

    It reads the settings file as it is now, and needs no running service. Exits with 1 if a route did
    not take the message.
    """
    settings = load_settings(context.params)
    Home.of(settings).require()
    routes = [route for route in settings.routes if name is None or route.name.casefold() == name.casefold()]
    if not settings.routes:
        raise UsageError(f"there is no route; add a [[notify]] table with a name and a url to {FILE_NAME}")
    if not routes:
        raise UsageError(f"no route is named {name}; there are {', '.join(r.name for r in settings.routes)}")
    with ThreadPoolExecutor(len(routes)) as threads:
        taken = list(threads.map(partial(_send, settings), routes))
    raise typer.Exit(0 if all(taken) else 1)


def _send(settings: Settings, route: Route) -> bool:
    from slickwatch.notify.checks import console_url, destination_of
    from slickwatch.notify.trial import trial_notice, trial_picture

    try:
        destination = destination_of(route, Home.of(settings))
        destination.deliver(trial_notice(route), trial_picture(), console_url(settings), set())
    except UsageError as error:
        tell(str(error))
    except DeliveryError as error:
        tell(f"the route {route.name} did not take the test message: {error}")
    else:
        print(f"{route.name}: the test message was taken ({destination.service_name}).\n", end="", flush=True)
        return True
    return False
