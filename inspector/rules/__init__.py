"""Computes duties from a log, its rulebooks and a time, with no database or system clock."""
