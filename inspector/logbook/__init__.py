"""A site's append-only log. `submit.submit_entries` is the one way to add to it."""
