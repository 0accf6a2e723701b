"""Hosts that are not one publisher's site. Each name covers its subdomains."""

from collections.abc import Collection

from corpus.blacklist.sites import with_parents


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# They hold posts, videos and profiles, and no articles.
SOCIAL_NETWORKS = _names("""
    facebook.com fb.com instagram.com threads.net threads.com twitter.com x.com bsky.app mastodon.social
    youtube.com youtu.be tiktok.com pinterest.com snapchat.com
""")

# Many publishers, told apart by path.
PLATFORMS = SOCIAL_NETWORKS | _names("""
    vimeo.com dailymotion.com twitch.tv rumble.com bitchute.com odysee.com brighteon.com gab.com gettr.com
    parler.com truthsocial.com minds.com mewe.com vk.com ok.ru weibo.com t.me telegram.me telegram.org
    whatsapp.com discord.com reddit.com quora.com linkedin.com flickr.com imgur.com giphy.com soundcloud.com
    spotify.com flipboard.com scribd.com patreon.com github.com google.com apple.com yahoo.com msn.com
    archive.org linktr.ee
""")

# A newsletter links to these for its own affairs.
APPS = _names("""
    calendly.com zoom.us apps.apple.com itunes.apple.com play.google.com maps.google.com docs.google.com
    calendar.google.com
""")

# Many publishers, most with a subdomain each.
BLOG_HOSTS = _names("""
    wordpress.com blogspot.com blogger.com substack.com medium.com tumblr.com livejournal.com typepad.com
    weebly.com wixsite.com squarespace.com ghost.io beehiiv.com github.io altervista.org over-blog.com
    locals.com
""")

# They serve other sites' feeds.
FEED_SERVICES = _names("""
    feedburner.com feedproxy.google.com news.google.com feedblitz.com feedpress.me feedpress.com feed.press
    feedsportal.com feedly.com feedbin.com feedspot.com inoreader.com newsblur.com rss.app rsshub.app
    fetchrss.com feed43.com feedity.com politepol.com politepaul.com openrss.org morss.it rss-bridge.org
    feedrinse.com kill-the-newsletter.com hnrss.org bing.com campaign-archive.com megaphone.fm
    simplecast.com libsyn.com acast.com buzzsprout.com anchor.fm podbean.com art19.com transistor.fm
    omnycontent.com arcpublishing.com amazonaws.com cloudfront.net
""")

DOMAIN_SELLERS = _names("""
    godaddy.com afternic.com dan.com sedo.com sedoparking.com hugedomains.com buydomains.com namecheap.com
    domainmarket.com dropcatch.com dynadot.com namesilo.com porkbun.com networksolutions.com name.com
    atom.com squadhelp.com brandbucket.com undeveloped.com uniregistry.com epik.com sav.com spaceship.com
    bodis.com parkingcrew.net above.com snapnames.com namejet.com expireddomains.com domain.com
""")

SHORTENERS = _names("""
    bit.ly bitly.com t.co goo.gl tinyurl.com ow.ly buff.ly dlvr.it ift.tt is.gd rb.gy cutt.ly rebrand.ly
    shorturl.at tiny.cc trib.al lnkd.in wp.me fb.me fb.watch wa.me discord.gg redd.it amzn.to a.co
""")

_SHOPS = _names("""
    amazon.com amazon.co.uk amazon.ca amazon.de amazon.in amazon.com.au ebay.com ebay.co.uk etsy.com
    walmart.com aliexpress.com barnesandnoble.com bookshop.org shopify.com myshopify.com teespring.com
    clickbank.net shareasale.com paypal.com paypal.me stripe.com venmo.com cash.app gofundme.com
    givesendgo.com kickstarter.com indiegogo.com donorbox.org buymeacoffee.com ko-fi.com subscribestar.com
    winred.com actblue.com eventbrite.com change.org
""")

_TOOLS_AND_REFERENCE = _names("""
    wikipedia.org wikimedia.org wiktionary.org britannica.com imdb.com goodreads.com doi.org who.int
    researchgate.net documentcloud.org creativecommons.org archive.is archive.ph archive.today archive.vn
    dropbox.com googleusercontent.com googleapis.com doubleclick.net twimg.com wp.com wordpress.org
    gravatar.com disqus.com addtoany.com addthis.com sharethis.com mailchimp.com mailchi.mp list-manage.com
    eepurl.com constantcontact.com microsoft.com cloudflare.com taboola.com outbrain.com
    shutterstock.com gettyimages.com istockphoto.com pixabay.com unsplash.com pexels.com
""")

_NOT_NEWS = PLATFORMS | APPS | FEED_SERVICES | DOMAIN_SELLERS | SHORTENERS | _SHOPS | _TOOLS_AND_REFERENCE
_INSTITUTIONS = {"gov", "mil", "edu", "int"}  # as in nih.gov and gov.uk
_SERVICE_PREFIXES = {"shop", "store", "donate", "cdn", "static", "img", "images", "ads", "click", "login"}


def is_among(host: str, hosts: Collection[str]) -> bool:
    return any(parent in hosts for parent in with_parents(host))


def is_domain(host: str) -> bool:
    """False for an IP address, and for a machine's name for itself."""
    parent, _, top = host.rpartition(".")
    return bool(parent) and top[:1].isalpha() and top not in ("localhost", "localdomain")


def is_shared(host: str) -> bool:
    """Whether a label on this whole host would fall on many publishers."""
    doorway, _, rest = host.partition(".")
    platform = rest if doorway in ("m", "mobile", "web", "old", "sites", "groups", "open") else host
    return platform in PLATFORMS or platform in BLOG_HOSTS


def may_be_news(host: str) -> bool:
    labels = host.split(".")
    suffix = labels[-2:] if len(labels[-1]) == 2 else labels[-1:]
    return not (
        is_among(host, _NOT_NEWS)
        or is_shared(host)
        or not is_domain(host)
        or (len(labels) > 2 and (labels[0] in _SERVICE_PREFIXES or (len(suffix) == 2 and suffix[0] == "ac")))
        or not _INSTITUTIONS.isdisjoint(suffix)
    )
