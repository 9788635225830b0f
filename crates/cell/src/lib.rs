//! A cell's life: wake, admit, ask, commit, certify, sleep.
