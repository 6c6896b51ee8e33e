"""A real upgrade from release 0.1.0: `make upgrade-check`."""
