"""A workspace with a first model."""

import pytest
from retraining import relist
from support import TRAINING_LIST, add_training_articles

from classifier.versions.retrain import retrain_if_due


@pytest.fixture
def small(workspace):
    relist(workspace, TRAINING_LIST)
    add_training_articles(workspace, 8)
    assert retrain_if_due(workspace).promoted
    return workspace
