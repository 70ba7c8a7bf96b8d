"""Tools around the pathval Click package."""

__version__ = "0.1.0"
