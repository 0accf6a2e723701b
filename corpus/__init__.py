"""What is stored: the list, articles, stories, scores and runs. All SQL lives here."""
