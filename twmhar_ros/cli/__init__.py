"""The twmhar command."""
