"""Pages for bringing in gauge files, site lists and past inspections."""
