"""Runs `.tftest.hcl` files."""
