"""Pages of the permit desk."""
