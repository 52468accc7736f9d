"""Turns a project into static files. The agent itself, in `pywidget`, imports nothing from here."""
