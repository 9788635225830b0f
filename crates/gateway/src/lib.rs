//! The one way in: callers and the table of tools.
