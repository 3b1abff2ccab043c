"""Polynomials over GF(2), binary fields and linear maps. Pure."""
