"""Pages, a blueprint per topic. Views parse, call one function, and render."""
