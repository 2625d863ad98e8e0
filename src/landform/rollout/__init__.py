"""Many stacks, planned and applied in order."""
