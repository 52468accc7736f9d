"""Turns a project into static files. The agent itself, in `pywidget`, imports nothing from here.

This folder is installed as `pywidget_builder`, so its modules import each other by relative names.
"""
