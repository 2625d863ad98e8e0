"""Architecture diagrams: what exists, where it sits, and what can talk to what."""
