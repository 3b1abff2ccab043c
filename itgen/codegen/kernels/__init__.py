"""Multiplication, squaring and reduction for any polynomial, as circuits on 128-bit limbs."""
