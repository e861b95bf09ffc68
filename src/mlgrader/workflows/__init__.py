"""The GitHub workflow that grades a study group's pull requests."""
