"""The page has no accounts, so these keep other sites' pages from reading it or writing through it."""

from flask import Response, abort, request

LOOPBACK_NAMES = ["127.0.0.1", "localhost"]  # any other Host may be a name that was rebound to loopback
MAX_REQUEST_BYTES = 10 * 2**20  # a mail with its pictures


_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # under no-referrer, the page's own forms would send `Origin: null`
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",  # or showing a link would tell its site's name server
    "X-Frame-Options": "DENY",
}


def refuse_foreign_writes() -> None:
    if request.method == "POST" and not _is_same_origin():
        abort(403, "This request did not come from newssift's own page, so nothing was changed.")


def _is_same_origin() -> bool:
    # Only the browser can set these. The first holds behind a proxy too, where Host is not the browser's.
    if fetched_from := request.headers.get("Sec-Fetch-Site"):
        return fetched_from == "same-origin"
    return request.headers.get("Origin") == f"{request.scheme}://{request.host}"


def add_security_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")  # going back must show decisions as they are
    return response


def refuse_foreign_host(_: Exception) -> Response:
    names = " or ".join(LOOPBACK_NAMES)
    message = f"newssift answers only as {names}. A proxy must send one of them as the Host header.\n"
    return Response(message, 400, mimetype="text/plain")
