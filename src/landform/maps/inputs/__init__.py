"""Configurations, states and plans, each read into an inventory."""
