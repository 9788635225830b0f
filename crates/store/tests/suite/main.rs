//! The store through its public interface. What does not depend on the database runs on both.

/// Declares tests that take a [`support::Place`], once for each database.
macro_rules! on_both {
    ($($name:ident),* $(,)?) => {
        mod sqlite {
            $(#[test] fn $name() -> crate::support::Outcome { super::$name(&crate::support::Place::sqlite()?) })*
        }
        mod postgres {
            $(#[test] fn $name() -> crate::support::Outcome {
                crate::support::Place::postgres()?.map_or(Ok(()), |place| super::$name(&place))
            })*
        }
    };
}

mod alarms;
mod cache;
mod clauses;
mod failures;
mod history;
mod locks;
mod model;
mod processes;
mod records;
mod server;
mod support;
