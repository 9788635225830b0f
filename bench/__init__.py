"""Benchmarks that run Logic Cells and its peers side by side."""
