"""Field forms: site-independent shells, filled from a bundle and posted to the API."""
