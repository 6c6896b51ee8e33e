"""Formats log entries as text for pages, mail and PDFs."""
