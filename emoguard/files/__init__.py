"""Reads the files that users bring: chat logs and labelled rows."""
