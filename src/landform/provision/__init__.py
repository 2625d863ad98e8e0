"""Local and SSH provisioning steps."""
