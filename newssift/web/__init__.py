"""The web page, and the report that shares its charts."""
