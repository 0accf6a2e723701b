"""How much text and data a model needs, how much it takes, and how far its figures may fall."""

MIN_CHARACTERS = 200  # a sentence or two; below that a score is mostly noise
MIN_STORIES = 20  # of each label, so that each of five folds can hold a few
MIN_LANGUAGE_SITES = 3  # of each label; with fewer, a further language would teach only those sites' habits
MAX_ARTICLES = 3000  # of each label: more sites help, more articles a site hardly do
MAX_ENSEMBLE_ARTICLES = 1300  # it needs about four times the memory for an article, and must stay under 1 GB
ALARMING_FALL = 0.1  # of AUC; new sites and articles alone move it by several points
# Of each label. From here on, named sites tell more about unseen ones than rows without a site can.
ENOUGH_SITES = 3
ENOUGH_SITE_ARTICLES = 40
