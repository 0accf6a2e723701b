"""Measures training in the current workspace, and stores nothing.

speed     a default retrain against one plain scikit-learn fit on every labelled article
sampling  what sampling by site costs in accuracy, and how well sites are ranked
"""

import argparse
import resource
from collections import defaultdict
from statistics import mean
from time import process_time

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB

from classifier.candidate import train_candidate
from classifier.dataset import Dataset
from classifier.metrics import auc, measure
from classifier.retraining import DEFAULT_KIND, unwatched
from classifier.sampling import sample, training_examples
from classifier.scorer import Scorer
from corpus.training import Candidate, candidates, examples
from corpus.workspace import Workspace

SAMPLE_SIZES = (100, 200, 400, 3000)  # articles of each label
RANKED_FROM = 5  # articles of a site


def speed(workspace: Workspace) -> None:
    db, start = workspace.db, process_time()
    candidate = train_candidate(training_examples(db), DEFAULT_KIND, workspace.settings, unwatched)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024  # Linux counts kilobytes
    print(f"retrain with its evaluation: {process_time() - start:.1f} s, {megabytes} MB")

    everything = list(examples(db, [each.id for each in candidates(db)]))
    scorer, start = Scorer(0, candidate.arrays), process_time()
    scored = scorer.score([each.article for each in everything[:5000]])
    print(f"scores with reasons: {len(scored) / (process_time() - start):.0f} a second")

    start = process_time()
    matrix = TfidfVectorizer().fit_transform(f"{e.article.title}\n{e.article.text}" for e in everything)
    MultinomialNB().fit(matrix, [each.label for each in everything])
    print(f"plain fit on {len(everything):,} articles: {process_time() - start:.1f} s")


def sampling(workspace: Workspace) -> None:
    """Each sample's model scores every article, by the fold that held its site out."""
    data = Dataset(training_examples(workspace.db))
    newest_first = [data.examples[row] for row in np.argsort(-data.days)]
    queue = [Candidate(n, str(e.article.site), e.label, None, False) for n, e in enumerate(newest_first, 1)]
    for size in SAMPLE_SIZES:
        chosen = [newest_first[n - 1] for n in sample(queue, size)]
        scorer = Scorer(0, train_candidate(chosen, DEFAULT_KIND, workspace.settings, unwatched).arrays)
        scores = [each.fake_probability or 0 for each in scorer.score([e.article for e in data.examples])]
        by_site = defaultdict(list)
        for example, score in zip(data.examples, scores, strict=True):
            by_site[example.article.site, example.label == "fake"].append(score)
        sites = [(mean(own), fake) for (_, fake), own in by_site.items() if len(own) >= RANKED_FROM]
        figures = measure(np.array(scores), data)
        print(
            f"{len(chosen):,} articles: balanced accuracy {figures['balanced_accuracy']:.3f}, "
            f"AUC {figures['auc']:.3f}, AUC of sites {auc(*map(np.array, zip(*sites, strict=True))):.3f}"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["speed", "sampling"])
    {"speed": speed, "sampling": sampling}[parser.parse_args().measure](Workspace())
