"""This CPU's version of the inversion paper's tables and figures: `make paper`."""
