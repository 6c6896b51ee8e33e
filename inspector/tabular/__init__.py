"""Reads CSV files and Excel workbooks, with any separator, encoding or date format."""
