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

CITED = "http://archive.test/2020/05/an-earlier-report-on-it-"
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
    "bold, then breaks": (
        "<div>",
        '<b>{title}</b><br>{blurb} <a href="{url}">Paper {n}</a><br><br>',
        "</div>",
    ),
    "bold run-in": ("", '<p><b>{title}.</b> {blurb} <a href="{url}">Paper {n}</a> has {cite}.</p>', ""),
    "quotation": (
        "",
        '<h3>{title}</h3><p>As <a href="{url}">Paper {n} reports</a>, {blurb}</p>{quote}<div><hr></div>',
        "",
    ),
    "uneven": ("", '<h3><a href="{url}">{title}</a></h3>{picture}<p>{blurb}</p>{more}{quote}', ""),
    "some pictures": ("", '{picture}<h3><a href="{url}">{title}</a></h3><p>{blurb}</p>', ""),
    "kicker": ("", '<p>Paper {n}</p><h3><a href="{url}">{title}</a></h3><p>{blurb}</p>', ""),
    "kicker heading": (
        "",
        '<h5>Topic {n}</h5><img src="{n}"><h3><a href="{url}">{title}</a></h3>{blurb}',
        "",
    ),
    "source last": ("", '<h3><a href="{url}">{title}</a></h3><p>{blurb}</p><p>Paper {n}</p>', ""),
    "source and date": (
        "",
        '<p>Paper {n}</p><h3><a href="{url}">{title}</a></h3><p>{blurb}</p><p>May {n}</p>',
        "",
    ),
    "standfirst": (
        "",
        '<h3><a href="{url}">{title}</a></h3><h4>What follows from number {n}</h4><p>{blurb} See {cite}.</p>',
        "",
    ),
    "underlined": ("", '<h3>{title}</h3><hr><p>{blurb} <a href="{url}">More</a></p>', ""),
    "long link under a heading": (
        "",
        '<h3>{title}</h3><p>{blurb}</p><p><a href="{url}">The whole report in Paper {n}</a></p>',
        "",
    ),
    "plain title": ("", '<div>{title}</div><div>{blurb}</div><div><a href="{url}">{url}</a></div>', ""),
    "gmail": (
        '<div dir="ltr">',
        '<div>{title}<br></div><div><a href="{url}">{url}</a></div><div>{blurb}</div><div><br></div>',
        "</div>",
    ),
    "definitions": ("<dl>", '<dt><a href="{url}">{title}</a><dd>{blurb}<dd>Paper {n}', "</dl>"),
    "head and body": (
        "<div>",
        '<div><h3><a href="{url}">{title}</a></h3><p>By a reporter at Paper {n}.</p></div>'
        "<div><p>{blurb}</div>",
        "</div>",
    ),
    "smart brevity": (
        "",
        '<h3>{title}</h3><img src="{n}"><p>{blurb} So says <a href="{url}">Paper {n}</a>.</p>'
        "<p><b>Why it matters:</b> It follows {cite}, and more will come.</p>"
        "<p><b>The details</b></p><ul><li>The first point of {n}.</li><li>And the second.</li></ul>",
        "",
    ),
    "cards that cite": (
        "",
        '<table><tr><td><h5>Topic {n}</h5></td></tr><tr><td><h1>{title}</h1><p><a href="{url}">Paper {n}</a> '
        "found this. {blurb}</p><p>It follows {cite}, which said the same.</p>{more}</td></tr></table>",
        "",
    ),
    "media monitoring": (
        "<table>",
        '<tr><td><a href="http://site{n}.test/">Paper {n}</a> | 5 May</td></tr><tr><td><a href="{url}"><b>'
        "{title}</b></a></td></tr><tr><td>{blurb}</td></tr><tr><td>Reach: {n}00</td></tr>"
        "<tr><td><hr></td></tr>",
        "</table>",
    ),
    "spacer rows": (
        "<table>",
        '<tr><td>Paper {n}</td></tr><tr><td style="font-weight:700"><a href="{url}">{title}</a></td></tr>'
        '<tr><td>{blurb}</td></tr><tr><td height="20">&nbsp;</td></tr>',
        "</table>",
    ),
    "tracked blocks": (
        "<table><tr><td>",
        '<table><tr><td><a href="{tracked}i"><img src="{n}.jpg"></a></td></tr></table>'
        '<table><tr><td><h3><a href="{tracked}">{title}</a></h3>{blurb}</td></tr></table>'
        '<!--[if mso]><v:roundrect href="{tracked}m">Zum Artikel</v:roundrect><![endif]-->'
        '<table><tr><td><a href="{tracked}m"><b>Zum Artikel</b></a></td></tr></table>',
        "</td></tr></table>",
    ),
    "blocks with a button": (
        "<div>",
        '<div><table><tr><td><img src="{n}.jpg"></td></tr></table></div><div><div><b>{title}</b></div></div>'
        "<div><div><p>{blurb}</p>{more}</div></div>"
        '<div><table><tr><td><a href="{url}">Read the story</a></td></tr></table></div>',
        "</div>",
    ),
    "columns side by side": (
        "<div>",
        '<div style="display:inline-block"><img src="{n}"><h3><a href="{url}">{title}</a></h3>{blurb}</div>',
        "</div>",
    ),
    "bookmark cards": (
        "",
        '<figure><a href="{url}"><div>Paper {n}</div><div>{title}</div><div>{blurb}</div></a></figure>',
        "",
    ),
    "blocks between spacers": (
        "<table><tr><td>",
        '<table><tr><td><a href="{url}"><img src="{n}.jpg"></a></td></tr></table><table><tr><td>'
        "<!--[if mso]><table><tr><td><![endif]--><h2>{title}</h2><p>{blurb}</p>"
        '<!--[if mso]></td></tr></table><![endif]--></td></tr></table><table><tr><td><a href="{url}">'
        "<b>Read More</b></a></td></tr></table>",
        "</td></tr></table>",
    ),
    "captions": (
        "",
        '<figure><img src="{n}.jpg"><figcaption>Photo {n}</figcaption></figure>'
        '<h3><a href="{url}">{title}</a></h3><p>{blurb}</p><p>© 2027 Paper {n}</p>',
        "",
    ),
    "quotation first": ("", '<blockquote>{blurb}</blockquote><p>— <a href="{url}">{title}</a></p>', ""),
    "linked picture": ("", '<a href="{url}"><img src="{n}.jpg"></a><h3>{title}</h3><p>{blurb}</p>', ""),
    "further reading": (
        "",
        '<div><h3><a href="{url}">{title}</a></h3><p>{blurb}</p><ul><li>{cite}</li></ul>'
        "<p>That makes it number {n} of many.</p></div>",
        "",
    ),
    "byline first": (
        "",
        '<p class="by">By Ann, in Paper {n}.</p><h3><a href="{url}">{title}</a></h3><p>{blurb}',
        "",
    ),
    "bold source": ("", '<p><a href="{url}">{title}</a></p><p><b>Paper {n}</b></p><p>{blurb}</p>', ""),
    "tracked source names": (
        "",
        '<h3>{title}</h3><p>{blurb}</p>{more}<p><a href="{tracked}">Paper {n}</a></p>',
        "",
    ),
    "picture as a button": (
        "",
        '<p><b>{title}</b></p><p>{blurb}</p><a href="{url}"><img src="go.gif"></a>',
        "",
    ),
    "summary first": (
        "<p>&nbsp;</p>",
        '<p>{blurb}</p>{more}<p><a href="{url}">{title}</a></p><p>&nbsp;</p>',
        "",
    ),
    "hidden copies": (
        "",
        '<div><h3><a href="{url}">{title}</a></h3><p>{blurb}</p></div>'
        '<div style="display:none"><h3><a href="{url}">{title}</a></h3><p>{blurb}</p></div>',
        "",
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
    "packed list": ("", "• {title}\n  {blurb}\n  {url}\n", ""),
    "address first": ("", "{url}\n{title}\n{blurb}\n\n", ""),
    "all apart": ("", "{title}\n\n{blurb}\n\n{text_more}Read more: {url}\n\n", ""),
    "address between": ("", "{title}\n\n{url}\n\n{blurb}\n\n", ""),
    "underlined": ("", "{title}\n-----\n\n{blurb}\n\nPaper {n} ({url})\n\n", ""),
    "numbered": ("", "1. {title}\n\n{blurb}\n\n{url}\n\n", ""),
    "fields": ("", "Source: Paper {n}\nTitle: {title}\nLink: {url}\n{blurb}\n\n", ""),
    "quoted": ("", "> {title}\n> {blurb}\n> {url}\n>\n", ""),
    "footnotes": ("", "{title} [{n}]\n\n{blurb}\n\n[{n}] {url}\n\n", ""),
    "chat": ("", "*<{url}|{title}>*\n>{blurb}\n\n", ""),
    "uneven": ("", "### [{title}]({url})\n\n{blurb}\n\n{text_more}", ""),
    "ruled off": ("", "{title}\n{url}\n\n{blurb}\n\n", "=====\nMade by Acme.\n"),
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
            cite=f'<a href="{CITED}{story.number}">an earlier report on it</a>',
            picture=f'<img src="{story.number}.jpg">' * (story.number in (1, 3)),
            quote=f"<blockquote>We have waited {story.number} years.</blockquote>" * (story.number == 1),
            more=f"<p>There is more to say of number {story.number}.</p>" * (story.number % 3 == 1),
            text_more=f"There is more to say of number {story.number}.\n\n" * (story.number % 3 == 1),
        )
        for story in stories
    )
    return before + "".join(blocks) + after


def html_newsletter(layout, stories):
    return HTML_HEAD + _body(HTML[layout], stories) + HTML_FOOT


def text_newsletter(layout, stories):
    return TEXT_HEAD + _body(TEXT[layout], stories) + TEXT_FOOT
