"""Searching a site, with the index that the build makes of its pages."""
