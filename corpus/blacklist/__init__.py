"""The list: reading and editing it, importing other people's, and making the corpus follow it."""
