"""Profiles, runs and their files, and building the book from them."""
