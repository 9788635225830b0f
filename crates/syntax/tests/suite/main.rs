//! The reader, the writer and program text, through the crate's public interface.

mod generate;
mod peer;
mod programs;
mod reading;
mod writing;
