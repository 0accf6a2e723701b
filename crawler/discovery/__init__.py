"""Where a site's articles are: what its feeds, sitemaps and pages link to."""
