"""The permit desk: applications, their checks against the standards, review and issue."""
