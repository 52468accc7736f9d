"""What `make bench` runs. docs/performance.md gives the method."""
