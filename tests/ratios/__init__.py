"""What the benchmarks share that compare one request to the daemon with another."""
