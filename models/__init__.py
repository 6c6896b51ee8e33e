"""The shapes of the data: entry kinds, the log file, tables and migrations."""
