"""Photos and plans: stored originals, and their previews."""
