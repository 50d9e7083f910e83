"""What is on disk, and whether it has changed. Nothing here knows the cache."""
