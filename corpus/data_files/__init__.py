"""Articles in and out of files: import, export and research releases."""
