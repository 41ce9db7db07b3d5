import shutil

import pytest
from playwright.sync_api import expect

from tests.support.console import Console, chromium
from tests.support.service import PATIENCE_S

expect.set_options(timeout=PATIENCE_S * 1000)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="module")
def console(browser, tmp_path_factory):
    with Console(tmp_path_factory.mktemp("browser")) as running:
        yield running


@pytest.fixture
def page(browser, console):
    """Fails a test in which a script throws, or the page asks any other address for anything."""
    faults = []
    with browser.new_context(base_url=console.url, viewport={"width": 1280, "height": 800}) as context:
        context.set_default_timeout(PATIENCE_S * 1000)
        console.sign_in(context)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on(
            "request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request)
        )
        page.on("dialog", lambda dialog: dialog.accept())
        yield page
    assert faults == []
