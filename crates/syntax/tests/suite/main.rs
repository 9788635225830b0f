//! The reader, the writer and program text, through the crate's public interface.

mod generate;
mod mutants;
mod mutate;
mod peer;
mod programs;
mod reading;
mod writing;
