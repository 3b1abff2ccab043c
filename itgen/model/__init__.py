"""The values that pass between stages, and their file formats."""
