"""Text to tree, for HCL's native and JSON syntaxes."""
