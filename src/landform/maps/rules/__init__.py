"""What each provider's resource types mean on a map, as data."""
