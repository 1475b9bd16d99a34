"""Sends the same requests to two builds of aabbd, and compares the replies."""
