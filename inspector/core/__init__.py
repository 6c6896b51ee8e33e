"""Settings, errors, the photo store, calendars and formatting. `runtime` opens them together."""
