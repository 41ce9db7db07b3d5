"""The message of `slickwatch notify test`."""

import cv2
import numpy as np

from slickwatch.notify.notice import Fact, Notice
from slickwatch.settings.routes import Route


def trial_notice(route: Route) -> Notice:
    """It says what the route will be sent, so that whoever gets it can correct that."""
    facts = [
        Fact("Route", route.name, f"route {route.name}"),
        Fact("Tells of", ", ".join(route.on) or "nothing"),
        Fact("Zones", ", ".join(route.zones) or "Everywhere"),
        Fact("Min. area", f"{route.min_area_km2:g} km2" if route.min_area_km2 else "Any"),
        Fact("Max. age", f"{route.max_age_hours:g} hours" if route.max_age_hours else "Any"),
        Fact("Sent", f"In one digest, at {route.digest} UTC" if route.digest else "At once"),
    ]
    return Notice(kind="test", headline="Test message from slickwatch: this is not an alert", facts=facts)


def trial_picture() -> bytes:
    """Speckle, so that the JPEG is about as heavy as a close-up."""
    speckle = np.random.default_rng(0).gamma(4, 30, (400, 640)).clip(0, 255).astype(np.uint8)
    cv2.putText(speckle, "TEST", (150, 240), cv2.FONT_HERSHEY_SIMPLEX, 4, (0,), 12)
    return cv2.imencode(".jpg", speckle)[1].tobytes()
