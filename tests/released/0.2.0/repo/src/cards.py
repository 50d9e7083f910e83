# Keep this in sync with config/limits.toml.
DAILY_LIMIT = 5000
