"""Estimators on point clouds. Needs only NumPy, torch and Numba."""
