"""Pages of a site's overview, settings and crew."""
