"""These tests share the cache of the emulator's, and start from a plain environment."""
