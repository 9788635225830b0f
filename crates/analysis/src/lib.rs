//! Pure functions from Prolog clauses to findings.
