"""One module for each group of measurements. Each has `run(options)`, and is found by its name."""
