//! The tools of Logic Cells, as a library.
