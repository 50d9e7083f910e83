"""Text handling that every layer shares: decoding, lines and columns, paths, places, hashes and scrubbing."""
