"""Mirrors, registries, the lock file and module sources."""
