"""Server-rendered forms, sent as ordinary POSTs."""
