"""Tools around the pathval Click package."""
