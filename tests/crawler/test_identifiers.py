import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.extraction.identifiers import find_identifiers


@pytest.mark.parametrize(
    ("source", "found"),
    [
        ('<script src="/adsbygoogle.js?client=ca-pub-1234567890123456">', "AdSense pub-1234567890123456"),
        ("ga('create', 'UA-4815162-3', 'auto')", "Google Analytics 4815162"),
        ('<script src="/gtag/js?id=G-AB12CD34EF">', "Google tag G-AB12CD34EF"),
        ("(window,document,'script','dataLayer','GTM-K9X2LP')", "Tag Manager GTM-K9X2LP"),
        ("fbq('init', '123456789012345');", "Meta Pixel 123456789012345"),
        (
            '<meta content="aB3_dE5-gH7jK9mN" name="google-site-verification">',
            "Google verification aB3_dE5-gH7jK9mN",
        ),
        ("gtag('config', 'G-XXXXXXXXXX')", None),
        ("<p>The sites all use the account UA-4815162-3, the report says.</p>", None),
    ],
)
def test_accounts_are_found_but_not_placeholders_or_mentions(source, found):
    assert find_identifiers(source.encode()) == ((found,) if found else ())


@given(st.binary(max_size=200), st.binary(max_size=200))
def test_any_bytes_around_an_account_leave_it_found(before, after):
    assert "Tag Manager GTM-K9X2LP" in find_identifiers(before + b"'GTM-K9X2LP'" + after)
