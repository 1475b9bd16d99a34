"""Measures aabbd from Python and Node.js. docs/load-testing.md has the method."""
