"""Many phones send their visits while every part of the server fails in turn."""
