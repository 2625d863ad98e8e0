"""Provider plugin processes and their schemas."""
