"""Convert what earlier releases stored as it is loaded, so that the rest knows one format."""
