"""Keeps requests away from private addresses, but for those that the list itself names."""

import socket
from contextlib import suppress
from functools import lru_cache
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies

from twisted.internet.interfaces import IHostnameResolver, IResolutionReceiver
from zope.interface import implementer

from corpus.blacklist.sites import SiteList
from corpus.errors import NewssiftError
from corpus.utils.urls import DEFAULT_PORTS, clean_url

_NAT64 = ip_network("64:ff9b::/96")  # its last 32 bits are an IPv4 address


@lru_cache(maxsize=4096)
def is_private(host: str) -> bool:
    """Whether a host is, as it is written, anything but a public name or address."""
    if host == "localhost" or host.endswith(".localhost"):
        return True
    with suppress(OSError):
        host = socket.inet_ntoa(socket.inet_aton(host))  # as resolvers read 0x7f.1 and 2130706433
    try:
        address = ip_address(host)
    except ValueError:
        return False
    if isinstance(address, IPv6Address):
        if address.is_site_local:
            return True
        translated = ip_address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return not address.is_global or address.is_multicast


class AddressGuard:
    """Checks each URL's host, and each answer from DNS."""

    def __init__(self, site_list: SiteList) -> None:
        self.named: set[tuple[str, int]] = set()  # the private hosts and ports of the list
        for site in site_list.sites.values():
            for address in (*site.starts, *site.feeds):
                host, port = _endpoint(address.url)
                if is_private(host):
                    ports = DEFAULT_PORTS.values() if port in DEFAULT_PORTS.values() else [port]
                    self.named.update((host, each) for each in ports)
        self.proxies = {_proxy_host(*proxy) for proxy in getproxies().items() if proxy[0] in DEFAULT_PORTS}
        self.refused: set[str] = set()  # names that DNS gave a private address

    def allows(self, url: str) -> bool:
        host, port = _endpoint(url)
        # The resolver lets a proxy's name through, so no link may use that name.
        return (host, port) in self.named or not (is_private(host) or host in self.proxies)

    def allows_answer(self, host: str, address: str, port: int) -> bool:
        trusted = host in self.proxies or (host, port) in self.named or (address, port) in self.named
        return trusted or not is_private(address)

    def guard_dns(self) -> None:
        """Filter the answers that connections use, so that a name cannot be checked and then rebound."""
        from twisted.internet import reactor

        reactor.installNameResolver(_Resolver(reactor.nameResolver, self))


def _proxy_host(scheme: str, typed: str) -> str:
    if not (url := clean_url(typed if "://" in typed else f"http://{typed}")):
        # The value may hold a password, so it is not shown.
        raise NewssiftError(
            f"{scheme}_proxy is not an HTTP proxy's address. Write it like http://user:password@host:3128, "
            "with any / ? or # in the password percent-encoded."
        )
    return _endpoint(url)[0]


def _endpoint(url: str) -> tuple[str, int]:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or DEFAULT_PORTS[parts.scheme]


@implementer(IHostnameResolver)
class _Resolver:
    def __init__(self, resolver: Any, guard: AddressGuard) -> None:
        self.resolver, self.guard = resolver, guard

    def resolveHostName(self, resolutionReceiver: Any, hostName: str, *args: Any, **options: Any) -> Any:
        receiver = _Receiver(resolutionReceiver, hostName, self.guard)
        return self.resolver.resolveHostName(receiver, hostName, *args, **options)


@implementer(IResolutionReceiver)
class _Receiver:
    def __init__(self, receiver: Any, host: str, guard: AddressGuard) -> None:
        self.receiver, self.host, self.guard = receiver, host, guard

    def resolutionBegan(self, resolutionInProgress: Any) -> None:
        self.receiver.resolutionBegan(resolutionInProgress)

    def addressResolved(self, address: Any) -> None:
        if self.guard.allows_answer(self.host, address.host, address.port):
            self.receiver.addressResolved(address)
        else:
            self.guard.refused.add(self.host)

    def resolutionComplete(self) -> None:
        self.receiver.resolutionComplete()
