"""Reports, spreadsheets and printed papers."""
