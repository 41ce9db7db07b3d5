"""Keeps other web sites, and strangers on the network, from reading or changing anything."""

import hashlib
import hmac
import re

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from slickwatch.settings.addresses import is_loopback

COOKIE = "slickwatch"
SIGN_IN_PAGE = "/static/sign-in.html"
MOST_UPLOAD_BYTES = 2_000_000_000
_MOST_BODY_BYTES = 1_000_000
_HEADERS = {
    "content-security-policy": "default-src 'self'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'; object-src 'none'",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}


def cookie_for(token: str) -> str:
    """Browsers send a cookie to every port of a host, so it is not the token itself."""
    return hashlib.sha256(f"{COOKIE} {token}".encode()).hexdigest()


class Guard:
    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("cache-control", "no-cache")
            await send(message)

        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "").lower()
        # With a token any name will do: a site that points its own name here has no cookie for it.
        if self._token is None and not is_loopback(re.sub(r":\d+$", "", host).strip("[]")):
            return _refuse(403, "without a token, the console answers only to localhost")
        is_page = request.method == "GET" and path in ("/", SIGN_IN_PAGE)
        is_own_origin = headers.get("origin", f"http://{host}") in (f"http://{host}", f"https://{host}")
        is_own_site = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        if not (is_own_origin and (is_own_site or is_page)):
            return _refuse(403, "requests from other web sites are refused")
        if not path.startswith("/static/") and not self._is_signed_in(request):
            if is_page and "text/html" in headers.get("accept", ""):
                return RedirectResponse(SIGN_IN_PAGE)
            return _refuse(401, "sign in, or send the token as `Authorization: Bearer TOKEN`")
        if "transfer-encoding" in headers:
            return _refuse(411, "state the request's Content-Length")
        most = MOST_UPLOAD_BYTES if path.endswith("/uploads") else _MOST_BODY_BYTES
        if int(headers.get("content-length", 0)) > most:
            return _refuse(413, f"this request may hold at most {most // 1_000_000:,} MB")
        return None

    def _is_signed_in(self, request: Request) -> bool:
        if self._token is None:
            return True
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        proof = cookie_for(offered) if scheme.lower() == "bearer" else request.cookies.get(COOKIE, "")
        return hmac.compare_digest(proof.encode(), cookie_for(self._token).encode())


def _refuse(status: int, reason: str) -> Response:
    return JSONResponse({"detail": reason}, status, {"www-authenticate": "Bearer"} if status == 401 else None)
