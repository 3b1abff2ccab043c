"""Costs in, plan out. Pure."""
