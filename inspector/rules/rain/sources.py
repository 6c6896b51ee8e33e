"""The sources of rain that the product itself names. A log file may name any other."""

RADAR = "stage4"
AIRPORT = "airport"
GAUGE = "gauge"
CITY_GAUGE = "city"
LOGGER = "logger"
FILE = "file:"
NAMES = {
    RADAR: "radar",
    AIRPORT: "the airport's gauge",
    GAUGE: "the site's gauge",
    CITY_GAUGE: "the city's gauge",
    LOGGER: "the site's logger",
}


def source_name(source: str) -> str:
    if source.startswith(FILE):
        return f"the uploaded “{source.removeprefix(FILE)}”"
    return NAMES.get(source, source)
