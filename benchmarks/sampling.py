"""What sampling by site costs in accuracy, and how well sites are ranked. Run it in a workspace."""

from collections import defaultdict
from statistics import mean

import numpy as np

from classifier.evaluation.metrics import auc, measure
from classifier.kinds import DEFAULT_KIND
from classifier.scoring.scorer import Scorer
from classifier.training.dataset import Dataset
from classifier.training.sampling import sample, training_examples
from classifier.training.thresholds import fit_thresholds
from classifier.versions.candidate import train_candidate
from corpus.models.training_rows import LabelledRow
from corpus.utils.progress import no_progress
from corpus.workspace import Workspace

SAMPLE_SIZES = (100, 200, 400, 3000)  # articles of each label
RANKED_FROM = 5  # articles of a site


def sampling(workspace: Workspace) -> None:
    """Each sample's model scores every article, by the fold that held its site out."""
    data = Dataset(training_examples(workspace.db))
    newest_first = [data.examples[row] for row in np.argsort(-data.days)]
    queue = [LabelledRow(n, str(e.article.site), e.label, None, False) for n, e in enumerate(newest_first, 1)]
    for size in SAMPLE_SIZES:
        chosen = [newest_first[n - 1] for n in sample(queue, size)]
        scorer = Scorer(0, train_candidate(chosen, DEFAULT_KIND, workspace.settings, no_progress).arrays)
        scores = [each.fake_probability or 0 for each in scorer.score([e.article for e in data.examples])]
        by_site = defaultdict(list)
        for example, score in zip(data.examples, scores, strict=True):
            by_site[example.article.site, example.label == "fake"].append(score)
        sites = [(mean(own), fake) for (_, fake), own in by_site.items() if len(own) >= RANKED_FROM]
        figures = measure(np.array(scores), data, fit_thresholds(np.array(scores), data, workspace.settings))
        print(
            f"{len(chosen):,} articles: balanced accuracy {figures['balanced_accuracy']:.3f}, "
            f"AUC {figures['auc']:.3f}, AUC of sites {auc(*map(np.array, zip(*sites, strict=True))):.3f}"
        )


if __name__ == "__main__":
    sampling(Workspace())
