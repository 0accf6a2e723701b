import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.url_rules.action_links import is_action_link

TRACKED = "https://click.mailer.test/ls/click?upn=a81Bc"


@pytest.mark.parametrize(
    "url",
    [
        "https://mailer.test/unsubscribe/we-are-sorry-to-see-you-go",
        "https://mailer.test/Email_Preferences.aspx?id=4",
        "https://mailer.test/subscribe/confirm?u=1",
        "https://mailer.test/confirm/8f3a-91bc-77de-0a1f",
        "https://mailer.test/lists/?p=unsubscribe&uid=9",
        "https://mailer.test/index.php?optout=1",
        "https://mailer.test/newsletter-abmelden",
        "https://unsubscribe.mailer.test/a81Bc",
        "https://firm.us1.list-manage.com/profile?u=1",
        "https://www.google.com/alerts/feedback?ffu=https://paper.test/a",
        "https://www.facebook.com/sharer/sharer.php?u=https://paper.test/a",
        "https://www.linkedin.com/shareArticle?url=https://paper.test/a",
        "https://twitter.com/intent/tweet?url=https://paper.test/a",
        "https://paper.test/2026/05/bridge-to-reopen-in-june/?share=facebook",
    ],
)
def test_an_address_can_name_an_action(url):
    assert is_action_link(url)


@pytest.mark.parametrize(
    "text",
    [
        "Unsubscribe",
        "unsubscribe from this list",
        "Click here to opt out.",
        "Update your preferences",
        "Manage your email settings",
        "Yes, subscribe me to this list",
        "Confirm my email address",
        "View this email in your browser",
        "Forward to a friend",
        "Share on LinkedIn »",
        "Flag as irrelevant",
        "Newsletter abbestellen",
        "Se désabonner",
    ],
)
def test_behind_a_click_tracker_the_words_tell(text):
    assert is_action_link(TRACKED, text)


@pytest.mark.parametrize(
    ("url", "text"),
    [
        ("https://paper.test/news/officials-confirm-bridge-closure", "Officials confirm bridge closure"),
        ("https://paper.test/markets/share-prices-fall", "Share prices fall"),
        ("https://paper.test/tech/how-to-unsubscribe-from-anything", "How to unsubscribe from anything"),
        ("https://paper.test/feedback/readers-on-the-new-bridge", "Readers on the new bridge"),
        ("https://paper.test/health/opt-out-organ-donation-begins", "Opt-out organ donation begins"),
        ("https://paper.test/a/12345?utm_source=share&share=1", "Read more"),
        ("https://forward.test/news/12345", ""),
        ("https://share.google/a81Bc", ""),
        ("https://firm.us1.list-manage.com/track/click?u=1", "Market share slips at the port"),
    ],
)
def test_a_story_that_holds_such_a_word_is_no_action(url, text):
    assert not is_action_link(url, text)


@given(st.text(), st.text())
def test_whatever_follows_unsubscribe_is_an_action(rest, text):
    assert is_action_link(f"https://mailer.test/unsubscribe/{rest}", text)
