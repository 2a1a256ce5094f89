"""Solvers. They name no term and no back end."""
