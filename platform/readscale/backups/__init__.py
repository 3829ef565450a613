"""Backups, which either database can write and either can read. docs/backups.md has the format."""
