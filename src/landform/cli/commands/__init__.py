"""One module for each command, or family of commands. Each is imported only when it is run."""
