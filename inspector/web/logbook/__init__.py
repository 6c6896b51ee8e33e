"""Pages of a site's log, and the phone's forms."""
