"""The city's enforcement: notes, letters, stop-work orders, links and transfers."""
