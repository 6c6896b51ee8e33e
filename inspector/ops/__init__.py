"""For whoever runs the server: its journal, the causes of its outages, and its figures."""
