"""Arguments, prompts and rendering."""
