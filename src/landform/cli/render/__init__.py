"""What people and programs see of a run: the plan diff, progress, diagnostics and the event stream."""
