"""Rain from every source: the feeds, the forecast, gauge files, loggers and the city's gauge."""
