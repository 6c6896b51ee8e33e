"""Bringing in what people kept before: a list of sites and permits, and past inspections."""
