"""The C of each further function: NAME.py has `part(op, context)`."""
