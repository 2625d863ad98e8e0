"""A directory with its backend and providers."""
