"""The one way into a site's log, and its photos."""
