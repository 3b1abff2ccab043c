"""Plan in, C text out. Pure."""
