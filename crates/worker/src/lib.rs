//! Worker processes that run a cell's Prolog, and their protocol.
