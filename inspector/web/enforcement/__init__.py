"""Pages for the city's visits, complaints, letters and orders."""
