"""Pages that stand in an article's place. Every page here is made up."""

import pytest
from made_up_pages import (
    ARTICLE_HEAD,
    LINES,
    TITLE,
    json_ld,
    page,
    paragraphs,
    read,
    story,
    teasers,
)

from corpus.records import Article
from corpus.rejections import Rejection

NOTICES = [
    (Rejection.CONSENT_WALL, "We and our partners use cookies to show you advertising. You may refuse them."),
    (Rejection.CONSENT_WALL, "Wir verwenden Cookies, um unser Angebot zu finanzieren. Stimmen Sie bitte zu."),
    (
        Rejection.CONSENT_WALL,
        "Nous utilisons des cookies pour mesurer notre audience et financer le journal.",
    ),
    (Rejection.CHALLENGE, "Please verify that you are a human by completing the action that is shown below."),
    (Rejection.CHALLENGE, "Подтвердите, что вы не робот, чтобы продолжить работу с сайтом."),
    (Rejection.SOFT_404, "Sorry, the page you are looking for does not exist. Try the search box instead."),
    (Rejection.SOFT_404, "Lo sentimos, la página que buscas no existe. Prueba con el buscador."),
    (Rejection.SERVER_ERROR, "This site is currently down for maintenance. Please come back in an hour."),
    (Rejection.PARKED, "This domain is for sale. Make an offer today and it could be yours tomorrow."),
    (Rejection.PARKED, "Diese Domain steht zum Verkauf. Machen Sie noch heute ein Angebot."),
]


@pytest.mark.parametrize(("rejection", "notice"), NOTICES)
@pytest.mark.parametrize("heading", ["", f"<h1>{TITLE}</h1>"], ids=["bare", "under the headline"])
def test_a_wall_is_named_though_it_keeps_the_articles_metadata(rejection, notice, heading):
    assert read(page(heading + paragraphs([notice, f"{notice} " * 4]), ARTICLE_HEAD)) is rejection


@pytest.mark.parametrize("notice", [notice for _, notice in NOTICES])
def test_an_article_may_quote_a_wall_or_carry_a_banner(notice):
    quoting = f"Visitors to the harbour’s website were told on Monday: “{notice}” Nobody knew why."
    assert isinstance(read(story(paragraphs([quoting, LINES[0]]))), Article)
    assert read(story(after=f'<div class="cookie-bar"><p>{notice}</p></div>')).text == "\n".join(LINES)


@pytest.mark.parametrize(
    ("title", "line"),
    [
        (
            "Regulator fines shop over its cookie banner",
            "Its banner said we use cookies and offered only accept all",
        ),
        (
            "Un momento histórico",
            "El sindicato dijo el martes que no iba a aceptar todo lo que le propone el ayuntamiento",
        ),
        (
            "Why a captcha can no longer stop a robot",
            "Sites that ask you to prove you are human now stop few programs",
        ),
        (
            "Page not found: the 404 is eating the web",
            "A reader who follows an old link learns that the page does not exist",
        ),
    ],
)
def test_articles_about_walls_are_kept(title, line):
    assert isinstance(
        read(story(paragraphs(f"{line}, says study {n}." for n in range(6)), title=title)), Article
    )


def test_a_long_consent_wall_in_any_language_is_named():
    lines = [
        f"Niniejszy serwis oraz partner {n} zapisuje pliki cookie w celu dopasowania reklam."
        for n in range(40)
    ]
    assert read(page(paragraphs(lines), ARTICLE_HEAD)) is Rejection.CONSENT_WALL


def test_an_error_page_padded_with_teasers_is_a_soft_404():
    assert read(page(f"<h1>Oops! Page not found</h1>{teasers(20)}", ARTICLE_HEAD)) is Rejection.SOFT_404


def test_a_challenge_is_known_by_its_header_or_script_and_outranks_its_noindex():
    assert read(story(), headers={"cf-mitigated": "challenge"}) is Rejection.CHALLENGE
    head = '<meta name="robots" content="noindex"><script>window._cf_chl_opt = {}</script>'
    assert read(page("", head, "Hetkinen")) is Rejection.CHALLENGE


def test_a_paywall_rejects_teasers_but_not_whole_texts():
    locked, offer = json_ld(isAccessibleForFree=False), "<div>Subscribe now to continue reading.</div>"
    assert read(story(paragraphs(LINES[:2]), locked)) is Rejection.PAYWALL
    assert (
        read(story(paragraphs(LINES[:5]), json_ld(isAccessibleForFree=False, wordCount=900)))
        is Rejection.PAYWALL
    )
    assert read(story(paragraphs(LINES[:5]), after=offer)) is Rejection.PAYWALL
    assert read(story(head=locked, after=offer)).text == "\n".join(LINES)
