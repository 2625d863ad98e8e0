"""Landing zones: audited Google Cloud projects, compiled to stacks and a rollout file."""
