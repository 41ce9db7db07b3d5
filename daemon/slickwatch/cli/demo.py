"""`slickwatch demo`."""

import time
from pathlib import Path

from slickdetect.errors import SlickError
from slickwatch.cli.describe import describe_report
from slickwatch.cli.terminal import tell

_SIZE = 8000
_SLICKS = 3
_PATIENCE_S = 120


def demo() -> None:
    """See it work, on a simulated scene.

    Starts the real service on free ports, delivers a simulated 8000x8000 scene, shows the alert that a
    real subscriber got, and stops. The report and its pictures are kept in a temporary folder.
    """
    import tempfile

    from slickwatch.alerts.subscriber import Subscriber
    from slickwatch.service.child import ChildService

    home = Path(tempfile.mkdtemp(prefix="slickwatch-demo-"))
    draft, scene = home / "simulated.tif", home / "inbox" / "simulated.tif"
    tell("starting the service (the very first start also compiles its kernels)")
    try:
        with ChildService(home, "--settle", "0") as service:
            tell(f"simulating {_SIZE}x{_SIZE} pixels: speckle, range ramp, wind, ships, {_SLICKS} slicks")
            from slickdetect.simulation import write_scene

            write_scene(draft, size=_SIZE, slicks=_SLICKS, patches=12)
            service.wait_until_ready()
            with Subscriber(
                service.publish, service.replay, topics=("heartbeat", "alert", "scene")
            ) as client:
                messages = client.messages(_PATIENCE_S)
                next(messages, None)  # A heartbeat: the subscriber is connected.
                tell(f"delivering it to {scene.parent}")
                delivered_at = time.perf_counter()
                draft.rename(scene)
                answer = next((message for message in messages if message.topic != "heartbeat"), None)
                seconds = time.perf_counter() - delivered_at
    finally:
        draft.unlink(missing_ok=True)
        scene.unlink(missing_ok=True)
    if answer is None or answer.topic != "alert":
        raise SlickError(f"the simulated scene raised no alert; see {service.log}")
    print(f"\nA subscriber got this alert over ZeroMQ {seconds:.2f} s after the file appeared.")
    print("The scene is simulated: this is not real imagery, and there is no real spill.\n")
    print(describe_report(answer.body))
    print(f"\nThe report, pictures and exports are kept in {Path(answer.body['picture']).parent}")
    print("To watch a folder of your own: slickwatch run --home DIR, and then slickwatch subscribe")
