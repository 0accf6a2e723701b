"""Delivers messages by mail, chat or webhook, through Apprise. No message of ours shows a URL's secret."""

import os
import re
from collections.abc import Callable, Iterable
from hashlib import sha256

lazy import apprise

from corpus.errors import NewssiftError
from newssift.digests.render import Format

SEND_VARIABLE = "NEWSSIFT_SEND_TO"

Send = bool | str | Iterable[str]  # Apprise URLs, or True for those in the environment

_MENTION = re.compile(r"(?<![\w/])@(?=\w)|<(?=[!@#])")  # such as @everyone, or Slack's <!channel>


class Destination:
    def __init__(self, url: str) -> None:
        service = apprise.Apprise.instantiate(
            url, apprise.AppriseAsset(app_id="newssift", app_desc="newssift")
        )
        if service is None:
            scheme = re.match(r"\w{1,20}://", url)
            raise NewssiftError(
                f"Apprise cannot send to the address{f' that starts with {scheme[0]}' if scheme else ''}. "
                "It takes URLs such as mailtos://user:password@host?to=team@firm.example, "
                "or jsons://host/path for a webhook."
            )
        self.key = service.url(privacy=True)  # type: ignore[no-untyped-call]
        self.name = f"{service.service_name} ({url.partition(':')[0]}://)"
        self.format: Format = service.resolve_format().value
        # Chat services refuse a long message. Those with no limit of their own have the base class's.
        is_limited = service.body_maxlen < apprise.NotifyBase.body_maxlen
        if is_limited and service.overflow_mode == apprise.OverflowMode.UPSTREAM:
            service.overflow_mode = apprise.OverflowMode.SPLIT
        self._sender = apprise.Apprise(service)

    def send(self, title: str, body: str, format: str) -> None:
        if format != "html":  # a word joiner is not seen, and keeps a headline from calling a whole channel
            body = _MENTION.sub("\\g<0>\u2060", body)
        with self._sender.notify(body, title, body_format=format) as result:
            if not result:
                cause = next((entry.message for entry in result.logs()), "It gave no cause")
                raise NewssiftError(f"Could not deliver to {self.name}: {cause.rstrip('.')}.")


def destinations(send: Send) -> list[Destination]:
    if isinstance(send, bool):
        send = os.environ.get(SEND_VARIABLE, "")
    urls = re.split(r"[\s,]+(?=\w+://)", send.strip()) if isinstance(send, str) else list(send)
    if not any(urls):
        raise NewssiftError(f"Set {SEND_VARIABLE} to the Apprise URLs to send to, with spaces between them.")
    return [Destination(url) for url in dict.fromkeys(urls)]


def deliver_to_each(targets: list[Destination], deliver: Callable[[Destination], None]) -> None:
    """One that fails does not hold up the others."""
    faults = []
    for target in targets:
        try:
            deliver(target)
        except NewssiftError as fault:
            faults.append(str(fault))
    if faults:
        raise NewssiftError(" ".join(faults))


def record_name(*parts: object) -> str:
    """The name under which deliveries are recorded, which does not show a destination."""
    return sha256(repr(parts).encode()).hexdigest()[:16]
