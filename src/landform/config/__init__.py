"""Files to a checked tree of modules."""
