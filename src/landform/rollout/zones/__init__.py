"""Running a landing zone straight from its YAML."""
