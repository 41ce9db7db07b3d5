"""Keeps a home in order: backups, retention and free disk space."""
