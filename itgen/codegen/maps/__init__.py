"""Linear maps: how each method lays one out, and the C that applies it."""
