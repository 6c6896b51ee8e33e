"""Pages: each module here has a `blueprint`. Views parse, call one function, and render."""
