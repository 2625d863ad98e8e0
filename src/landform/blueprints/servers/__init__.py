"""Server blueprints: EC2 instances with their networks, firewalls and roles."""
