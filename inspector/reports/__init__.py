"""Documents: PDF reports, letters, placards and spreadsheets."""
