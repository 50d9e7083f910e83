"""Asks the user's model for JSON, through their agent's command or an HTTP endpoint."""
