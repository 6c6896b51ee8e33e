"""The log in words: for pages, mail and papers alike."""
