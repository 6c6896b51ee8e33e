"""Data models: entry kinds, the log file, tables and migrations."""
