"""Pages of the city's settings and rules."""
