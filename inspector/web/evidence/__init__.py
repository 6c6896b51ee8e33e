"""Exports of a log, and its shared page."""
