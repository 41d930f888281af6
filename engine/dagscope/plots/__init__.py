"""Plots laid out as shapes: the one source for the window and the report."""
