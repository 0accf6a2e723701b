"""How much text and data a model needs."""

MIN_CHARACTERS = 200  # a sentence or two; below that a score is mostly noise
# Of each label. From here on, named sites tell more about unseen ones than rows without a site can.
ENOUGH_SITES = 3
ENOUGH_SITE_ARTICLES = 40
