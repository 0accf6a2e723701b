"""Verifies certificates against one trust store, which all connections share, and says why one fails.

Environment: SSL_CERT_FILE, SSL_CERT_DIR.
"""

import os
import ssl
from functools import cached_property
from typing import Any

import certifi
from twisted.internet import _sslverify
from twisted.web.iweb import IPolicyForHTTPS
from zope.interface import implementer

from corpus.errors import NewssiftError

STORE_VARIABLE = "SSL_CERT_FILE"
WRONG_NAME = 62  # OpenSSL's X509_V_ERR_HOSTNAME_MISMATCH

_twisted: Any = _sslverify  # its public functions make a context for each connection


class BadCertificate(Exception):
    """Its message is OpenSSL's reason."""


def require_trust_store() -> None:
    """OpenSSL passes over a file that it cannot read, and every site would seem to have a bad certificate."""
    if path := os.environ.get(STORE_VARIABLE):
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(path)
        except OSError:
            raise NewssiftError(
                f"{STORE_VARIABLE} names {path}, which is no file of PEM certificates."
            ) from None


@implementer(_twisted.IOpenSSLTrustRoot)
class _TrustStore:
    def _addCACertsToContext(self, context: Any) -> None:
        if path := os.environ.get(STORE_VARIABLE):
            context.load_verify_locations(path, os.environ.get("SSL_CERT_DIR") or None)
        else:
            context.set_default_verify_paths()  # it has a company's own authorities, but may be empty
            context.load_verify_locations(certifi.where())


@implementer(IPolicyForHTTPS)
class SharedContextPolicy:
    """Scrapy's own policy loads the whole store for each connection, at a megabyte each."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options

    def creatorForNetloc(self, hostname: bytes, port: int) -> Any:
        return _Connector(self._shared._makeTLSConnection, hostname.decode("ascii"))

    @cached_property
    def _shared(self) -> Any:
        return _twisted.OpenSSLCertificateOptions(trustRoot=_TrustStore(), **self._options)


class _Connector(_sslverify.ClientTLSOptions):
    """Twisted's own check drops OpenSSL's reason, and lets a certificate that names no host pass for any."""

    def clientConnectionForTLS(self, tlsProtocol: Any) -> Any:
        def verify(_: Any, certificate: Any, error: int, depth: int, is_trusted: int) -> bool:
            if is_trusted and (depth > 0 or self._is_named_by(certificate)):
                return True
            reason = _twisted.SSL._lib.X509_verify_cert_error_string(error or WRONG_NAME)
            tlsProtocol.failVerification(
                _twisted.Failure(BadCertificate(_twisted.SSL._ffi.string(reason).decode()))
            )
            return False

        connection = super().clientConnectionForTLS(tlsProtocol)
        connection.set_verify(_twisted.SSL.VERIFY_PEER, verify)
        return connection

    def _is_named_by(self, certificate: Any) -> bool:
        identity = _twisted.DNS_ID if self._hostnameIsDnsName else _twisted.IPAddress_ID
        return any(map(identity(self._hostnameASCII).verify, _twisted.extract_patterns(certificate)))
