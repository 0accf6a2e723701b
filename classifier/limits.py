"""How much text and data a model needs, and how much it takes."""

MIN_CHARACTERS = 200  # a sentence or two; below that a score is mostly noise
MIN_STORIES = 20  # of each label, so that each of five folds can hold a few
MIN_LANGUAGE_SITES = 3  # of each label; with fewer, a further language would teach only those sites' habits
MAX_ARTICLES = 3000  # of each label: more sites help, more articles a site hardly do
