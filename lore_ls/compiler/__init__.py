"""What claims are made from and with: models and pull requests."""
