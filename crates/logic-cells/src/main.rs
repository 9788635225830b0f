//! The `cells` command.

fn main() {}
