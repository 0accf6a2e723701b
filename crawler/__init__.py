"""What is fetched: discovery, download, extraction and politeness."""
