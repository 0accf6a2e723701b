"""Links that a mail filter, a tracker or a cache has wrapped."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from newsletters import google, safe_link

from corpus.utils.unwrap import unwrap


@given(
    st.lists(
        st.sampled_from([safe_link, lambda url: google(url.replace("%", "%25").replace("&", "%26"))]),
        max_size=4,
    )
)
def test_wrappers_come_off_however_they_are_nested(wrappers):
    url = target = "https://paper.test/a+b?id=1&q=caf%C3%A9"
    for wrap in wrappers:
        url = wrap(url)
    assert unwrap(url) == target


@pytest.mark.parametrize(
    "wrapped",
    [
        "https://urldefense.proofpoint.com/v1/url?u=https://paper.test/a-b_c/caf%C3%A9?id%3D1%2B2&k=x&r=y",
        "https://urldefense.proofpoint.com/v2/url?u=https-3A__paper.test_a-2Db-5Fc_caf-C3-A9-3Fid-3D1-2B2&d=x",
        "https://urldefense.com/v3/__https://paper.test/a-b_c/caf**A?id=1*2__;w6kr!!x!y$",
        "https://urldefense.us/v3/__https:/paper.test/a-b_c/caf**A?id=1*2__;w6kr!!x!y$",
        "https://paper-test.cdn.ampproject.org/c/s/paper.test/a-b_c/café?id=1+2",
        "https://paper-test.cdn.ampproject.org/v/s/paper.test/a-b_c/café?amp_js_v=0.1&id=1+2&usqp=x#aoh=1",
        "https://x1.r.eu-west-1.awstrack.me/L0/https:%2F%2Fpaper.test%2Fa-b_c%2Fcafé%3Fid=1+2/1/0100/aB=3",
        "https://www.google.co.uk/amp/s/paper.test/a-b_c/café?id=1+2",
    ],
)
def test_proofpoint_amp_and_amazon_links_give_their_target(wrapped):
    assert unwrap(wrapped) == unwrap(safe_link(wrapped)) == "https://paper.test/a-b_c/café?id=1+2"


@pytest.mark.parametrize(
    "url",
    [
        "https://www.google.com.spam.test/url?url=https://paper.test/a",
        "https://cdn.ampproject.org.spam.test/c/s/paper.test/a",
        "https://urldefense.com/v3/__https://paper.test/a*b__;x!!",
    ],
)
def test_a_lookalike_or_damaged_wrapper_stays(url):
    assert unwrap(url) == url
