"""Records what the clients of a cluster see through faults, and checks the history."""
