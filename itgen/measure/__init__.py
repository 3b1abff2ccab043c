"""Compiles and times C. The only package that starts processes."""
