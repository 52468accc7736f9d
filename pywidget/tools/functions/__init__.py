"""Ordinary Python functions as tools."""
