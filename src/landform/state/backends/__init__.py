"""Where states are kept: one module for each kind of backend."""
