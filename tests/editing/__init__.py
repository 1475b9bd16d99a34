"""Measures edits, choosing by data, and clearance. docs/load-testing.md has the method."""
