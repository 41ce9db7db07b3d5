import json
import stat

import pytest

from tests.support.console import Console, free_http
from tests.support.service import slickwatch

TOKEN = "a token for this test"


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.example"},
        {"host": "localhost.other.example:80"},
        {"origin": "http://other.example"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_another_site_can_neither_read_nor_change(console, headers):
    assert console.client.get("/api/queue", headers=headers).status_code == 403
    assert console.client.put("/api/theta", json={"theta": 0.123}, headers=headers).status_code == 403
    assert console.api("GET", "theta")["theta"] != 0.123


def test_a_link_from_elsewhere_opens_the_page_but_cannot_frame_it(console):
    page = console.client.get("/", headers={"sec-fetch-site": "cross-site", "host": "localhost:8000"})
    assert page.status_code == 200
    assert "frame-ancestors 'none'" in page.headers["content-security-policy"]


def test_the_api_describes_itself_and_serves_health(console):
    assert "/api/verdicts/{target}" in console.client.get("/openapi.json").json()["paths"]
    assert console.client.get("/healthz").json()["state"] == "ok"
    assert "slickwatch_running 1.0" in console.client.get("/metrics").text


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("PUT", "theta", '{"theta": NaN}', 422),
        ("PUT", "theta", '{"theta": 2}', 422),
        ("PUT", "theta", "{", 422),
        ("PUT", "theta", " " * 1_000_001, 413),
        ("PUT", "verdicts/0123456789-1", '{"verdict": "oil"}', 404),
        ("GET", "queue?since=yesterday", None, 422),
        ("GET", "reports/%2e%2e/overview", None, 404),
        ("GET", "projects/%2e%2e", None, 404),
        ("POST", "projects", '{"name": "../outside"}', 400),
        ("POST", "models/slickwatch.db/deploy", "{}", 404),
        ("POST", "models/rollback", "{}", 409),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_a_sentence(console, method, path, body, status):
    headers = {"content-type": "application/json"}
    response = console.client.request(method, f"/api/{path}", content=body, headers=headers)
    assert response.status_code == status
    assert len(response.json()["detail"].split()) > 1


@pytest.mark.parametrize(("token", "advice"), [("", "SLICKWATCH_HTTP_TOKEN"), ("short", "16 or more")])
def test_off_loopback_it_does_not_start_without_a_good_token(tmp_path, token, advice):
    feed = ["--publish", f"ipc://{tmp_path}/p", "--replay", f"ipc://{tmp_path}/r"]
    everywhere = free_http().replace("127.0.0.1", "0.0.0.0")
    result = slickwatch("run", "--home", tmp_path, *feed, "--http", everywhere, SLICKWATCH_HTTP_TOKEN=token)
    assert (result.returncode, advice in result.stderr) == (2, True), result.stderr


def test_a_token_is_asked_for_and_never_given_away(tmp_path):
    console = Console(tmp_path, "--model", "shrink")
    console.environment |= {"SLICKWATCH_HTTP_TOKEN": TOKEN, "SLICKWATCH_THETA": "0.5"}
    with console:
        client = console.client
        client.auth = None
        for path in ("/", "/api/status", "/openapi.json", "/metrics"):
            assert client.get(path).status_code == 401
        assert client.post("/api/session", headers={"authorization": f"Bearer {TOKEN}x"}).status_code == 401
        assert client.get("/", headers={"accept": "text/html"}).headers["location"].endswith("sign-in.html")

        cookie = client.post("/api/session", headers={"authorization": f"Bearer {TOKEN}"}).headers[
            "set-cookie"
        ]
        assert {"httponly", "samesite=strict"} <= set(cookie.lower().split("; "))
        status = client.get(
            "/api/status", headers={"host": "harbour.example", "cookie": cookie.split(";")[0]}
        )
        assert status.status_code == 200
        assert TOKEN not in cookie + status.text + (console.home.root / "running.json").read_text()

        pinned = client.put("/api/theta", json={"theta": 0.9})
        assert (pinned.status_code, "pinned" in pinned.text) == (409, True)


def test_by_default_a_change_needs_the_token_of_the_link_and_with_keys_reading_does_too(tmp_path):
    with Console(tmp_path) as console:
        client = console.client
        client.auth = None
        assert stat.S_IMODE(console.home.root.stat().st_mode) == 0o700
        assert client.get("/api/queue").status_code == 200
        assert client.put("/api/theta", json={"theta": 1}).status_code == 401
        assert client.post("/api/models/rollback", json={}).status_code == 401
        assert console.token not in client.get("/api/status").text

        console.cli("keys", "add", "ann", "--out", tmp_path / "ann.key")
        assert client.get("/api/queue").status_code == 401
        assert client.get("/metrics").status_code == 200
        assert "set-cookie" not in client.get("/?token=a-guess-that-is-wrong").headers

        link = json.loads(console.cli("status", "--json").stdout)["console"]
        assert link in console.log.read_text()
        assert client.get(link, follow_redirects=True).url == f"{console.url}/"
        assert client.put("/api/theta", json={"theta": 1}).status_code == 200
        assert client.get("/api/queue").status_code == 200
