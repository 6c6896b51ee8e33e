"""HTTP: the app factory, pages and the API."""
