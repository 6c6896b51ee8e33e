"""Pages for applying for, reviewing and issuing permits."""
