"""Blueprints: short YAML descriptions that compile to ordinary configuration."""
