"""Tuner and C code generator for arithmetic in binary fields."""
