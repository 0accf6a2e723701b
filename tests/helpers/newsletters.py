"""Made-up newsletters in the layouts that people and mail services use."""

from typing import NamedTuple
from urllib.parse import quote


class Story(NamedTuple):
    number: int
    url: str
    title: str
    blurb: str


STORIES = [
    Story(n, f"http://site{n}.test/news/{title.lower().replace(' ', '-')}", title, blurb)
    for n, (title, blurb) in enumerate(
        [
            ("Officials confirm the bridge closure", "The council said that repairs would take a year."),
            ("Share prices fall at the port", "Traders blamed the weather for a third bad week."),
            ("Widget market set to soar by 2031", "A new report sees growth in every single region."),
            ("Ferry fares rise again in June", "Islanders will pay a tenth more than last summer."),
        ]
    )
]

TRACKED = "http://click.mailer.test/ls/click?upn="
HTML_HEAD = f"""<!DOCTYPE html><html><head><title>Monday</title><style>p {{ margin: 0 }}</style></head><body>
<!--[if mso]><table><tr><td><![endif]-->
<p>Trouble viewing this? <a href="{TRACKED}web">Click here</a>.</p>
<a href="{TRACKED}logo"><img src="logo.png" alt="Acme"></a>
<h1>The Monday briefing from Acme</h1>
<p>Good morning, and here is what happened over the weekend.</p>
<h2>Top stories</h2>
"""
HTML_FOOT = f"""<p>We will be back on Tuesday with more of the same.</p>
<p><a href="{TRACKED}fb"><img src="f.png" alt="Facebook"></a>
<a href="{TRACKED}fw">Forward to a friend</a></p>
<p>If you no longer wish to receive these, click <a href="{TRACKED}out">here</a>.</p>
<p><a href="{TRACKED}jobs">See the jobs that are open at Acme</a></p>
<p><a href="{TRACKED}pref">Update your preferences</a> | <a href="http://acme.test/privacy">Privacy</a></p>
</body></html>
"""
TEXT_HEAD = """# The Monday briefing from Acme

A quiet weekend, with a few things worth your time.

## Top stories

"""
TEXT_FOOT = f"""
We will be back on Tuesday with more of the same.

To unsubscribe, go to:
{TRACKED}out
"""

# Each is what stands before the stories, a story, and what stands after them.
HTML = {
    "list": ("<ul>\n", '  <li><a href="{url}">{title}</a> - {blurb}</li>\n', "</ul>"),
    "unclosed list": ("<ul>", '<li><a href="{url}">{title}</a><p>{blurb}', "</ul>"),
    "flat": ("", '<h3><a href="{url}">{title}</a></h3>\n<p>{blurb}</p>\n', ""),
    "flat, picture first": ("", '<img src="{n}.jpg"><h3><a href="{url}">{title}</a></h3><p>{blurb}</p>', ""),
    "flat, picture second": ("", '<h3><a href="{url}">{title}</a></h3><img src="{n}.jpg"><p>{blurb}</p>', ""),
    "flat, picture last": ("", '<h3><a href="{url}">{title}</a></h3><p>{blurb}</p><img src="{n}.jpg">', ""),
    "flat, long": (
        "",
        '<h3><a href="{url}">{title}</a></h3><p>Source</p><p>{blurb}</p><p>It goes on and on and on.</p>',
        "",
    ),
    "read more": ("", '<h3>{title}</h3>\n<p>{blurb}</p>\n<p><a href="{url}">Read more »</a></p>\n', ""),
    "read more in the blurb": ("", '<p><b>{title}</b></p><p>{blurb} <a href="{url}">Full story</a></p>', ""),
    "sentences": ("", '<p>{blurb} That is what <a href="{url}">one paper</a> says.</p>\n', ""),
    "breaks": ("<div>", '<b><a href="{url}">{title}</a></b><br>{blurb}<br><br>\n', "</div>"),
    "outlook": (
        "",
        '<p class=MsoNormal><a href="{safe}"><span>{title}</span></a><o:p></o:p></p>'
        "<p class=MsoNormal>{blurb}<o:p></o:p></p><p class=MsoNormal><o:p>&nbsp;</o:p></p>",
        "",
    ),
    "rows": (
        "<table>",
        '<tr><td><a href="{url}"><img src="{n}.jpg"></a></td></tr>'
        '<tr><td><a href="{url}">{title}</a></td></tr><tr><td>{blurb}</td></tr>',
        "</table>",
    ),
    "columns": (
        "<table>",
        '<tr><td>5 May</td><td><a href="{url}">{title}</a></td><td>{blurb}</td></tr>',
        "</table>",
    ),
    "tracked cards": (
        "<table>",
        '<tr><td><table><tr><td><a href="{tracked}i"><img src="{n}.jpg"></a></td><td><p>MARKETS</p>'
        '<h2><a href="{tracked}">{title}</a></h2><p>{blurb}</p><a href="{tracked}m">Read more</a>'
        "</td></tr></table></td></tr>\n",
        "</table>",
    ),
    "tracked, flat": (
        "",
        '<p><a href="{tracked}i"><img src="{n}.jpg"></a></p><p><a href="{tracked}">{title}</a></p>'
        '<p>{blurb}</p><p><a href="{tracked}m">Continue reading</a></p>',
        "",
    ),
    "linked cards": (
        "",
        '<a href="{url}"><div><img src="{n}.jpg"><h3>{title}</h3><p>{blurb}</p></div></a>',
        "",
    ),
    "google alerts": (
        "<table>",
        '<tr itemscope><td></td><td><div><span><a href="{google}"><span>{title}</span></a></span><div>'
        "<div><a><span>Site {n}</span></a></div><div>{blurb}</div></div><table><tr>"
        '<td><a href="https://www.google.com/alerts/share?ru={url}&amp;ss=fb">'
        '<img alt="Facebook" src="f"></a></td>'
        '<td><a href="https://www.google.com/alerts/feedback?ffu={url}">Flag as irrelevant</a></td>'
        "</tr></table></div></td></tr>",
        '<tr><td><a href="https://www.google.com/alerts?s=1">See more results</a></td></tr></table>',
    ),
}
TEXT = {
    "list": ("", "- [{title}]({url}): {blurb}\n", ""),
    "loose list": ("", "* **[{title}](<{url}>)**\n\n  {blurb}\n\n", ""),
    "list with details": ("", "1. {title}\n   - {blurb}\n   - {url}\n", ""),
    "headings": ("", '### [{title}]({url} "Read")\n\n![]({n}.jpg)\n\n{blurb}\n\n', ""),
    "read more": ("", "### {title}\n\n{blurb}\n\n[Read more]({google})\n\n", ""),
    "references": ("", "[{title}][{n}]\n{blurb}\n\n[{n}]: {url}\n\n", ""),
    "divided": ("---\n\n", "**[{title}]({url})**\n\n{blurb}\nIt goes on.\nAnd on.\n\n---\n\n", ""),
    "sentences": ("", "{blurb} That is\nwhat [one paper]({url}) says, at\nany rate.\n\n", ""),
    "bare": ("", "{title}\n{url}\n{blurb}\n\n", ""),
    "bare, last": ("", "{title}\nSite {n}\n{blurb}\n<{google}>\n\n", ""),
    "bare, packed": ("", "{title}\n{url}\n", ""),
    "bare, beside": ("", "{title} - {url}\n", ""),
    "table": ("| Story | Note |\n|---|---|\n", "| [{title}]({url}) | {blurb} |\n", ""),
}


def google(url):
    return f"https://www.google.com/url?rct=j&sa=t&url={url}&ct=ga&usg=AOv"


def safe_link(url):
    return (
        f"https://eur01.safelinks.protection.outlook.com/?url={quote(url, safe='')}&data=05%7C01&reserved=0"
    )


def _body(layout, stories):
    before, each, after = layout
    blocks = (
        each.format(
            **story._asdict(),
            n=story.number,
            tracked=f"{TRACKED}{story.number}",
            google=google(story.url),
            safe=safe_link(safe_link(story.url)),
        )
        for story in stories
    )
    return before + "".join(blocks) + after


def html_newsletter(layout, stories):
    return HTML_HEAD + _body(HTML[layout], stories) + HTML_FOOT


def text_newsletter(layout, stories):
    return TEXT_HEAD + _body(TEXT[layout], stories) + TEXT_FOOT
