"""From a response's bytes to an article, or to the reason why there is none."""
