//! Encrypted, revisioned storage for cells.
