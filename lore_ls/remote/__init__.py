"""What the clients of models, embedding endpoints and GitHub share: reading a failure, and trying again."""
