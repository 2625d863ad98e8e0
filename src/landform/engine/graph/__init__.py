"""What refers to what in a configuration, before any count or for_each."""
