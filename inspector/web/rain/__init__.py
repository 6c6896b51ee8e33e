"""Pages of rain and gauges."""
