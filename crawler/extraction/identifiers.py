"""The accounts and verification tags in a page's source, which can show who owns its site."""

import re

MOST_IDENTIFIERS = 30  # of one page; a page with more lists other people's

# Each starts with a literal, which makes the search fast. Quotes or `=` keep an article's mentions out.
_ACCOUNTS = {
    "AdSense": rb"ca-(pub-\d{10,20})\b",
    "Google Analytics": rb"UA-(?<=[\"'=]UA-)(\d{4,10})-\d{1,4}\b",  # the last number only counts its sites
    "Google tag": rb"(G-(?<=[\"'=]G-)[A-Z0-9]{8,12})\b",
    "Google Ads": rb"(AW-(?<=[\"'=]AW-)\d{8,12})\b",
    "Tag Manager": rb"(GTM-(?<=[\"'=]GTM-)[A-Z0-9]{4,10})\b",
    "Meta Pixel": rb"fbq\(\s*[\"']init[\"']\s*,\s*[\"']?(\d{10,20})",
    "Yandex Metrica": rb"mc\.yandex\.\w+/watch/(\d{5,12})",
    "Statcounter": rb"sc_project\s*=\s*(\d{5,12})",
    "Amazon Ads": rb"amzn_assoc_tracking_id\s*=\s*[\"']([\w-]{3,40})",
}
_PATTERNS = {kind: re.compile(pattern) for kind, pattern in _ACCOUNTS.items()}
_VERIFIERS = {
    b"google-site-verification": "Google",
    b"msvalidate.01": "Bing",
    b"yandex-verification": "Yandex",
    b"p:domain_verify": "Pinterest",
    b"facebook-domain-verification": "Facebook",
}
_META = re.compile(rb"<meta\s[^<>]{20,400}>")
_CONTENT = re.compile(rb"content=[\"']?([\w-]{12,100})")
_PLACEHOLDER = re.compile(r"(.)\1{5}|(?i:your|enter|code_?here)")


def find_identifiers(html: bytes) -> tuple[str, ...]:
    """Each with its kind, such as "AdSense pub-1234567890123456"."""
    found = [(kind, value) for kind, pattern in _PATTERNS.items() for value in pattern.findall(html)]
    for tag in _META.findall(html):
        for name, verifier in _VERIFIERS.items():
            if name in tag and (content := _CONTENT.search(tag)):
                found.append((f"{verifier} verification", content[1]))
    named = {f"{kind} {value.decode()}" for kind, value in found if not _PLACEHOLDER.search(value.decode())}
    return tuple(sorted(named)) if len(named) <= MOST_IDENTIFIERS else ()
