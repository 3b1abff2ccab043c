"""The C of each inversion algorithm: NAME.py has `part(context)`, which defines PREFIX_inv."""
