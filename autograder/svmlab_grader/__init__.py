"""Builds a course of checked notebooks, and grades a class. It knows nothing of the subject taught."""
