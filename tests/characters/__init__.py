"""Measures the operations of characters and shots. docs/performance.md has the method."""
