"""Pages for importing lists."""
