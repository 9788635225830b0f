//! How a builtin ends other than by succeeding or failing, and the ISO error terms.

use cells_syntax::{Term, TermRef};

use super::{Cell, Machine};
use crate::atoms::Atom;
use crate::host::{Event, Limit};

/// What a builtin gives: whether it succeeded, or why it stopped.
pub type Outcome = Result<bool, Stop>;

#[derive(Clone, Copy, Debug)]
pub enum Stop {
    /// Throws `error(Formal, Context)`, where the context names the builtin.
    Error(Cell),
    Throw(Cell),
    Limit(Limit),
    /// The host hears of `Machine::event`. If the proof goes on, the builtin runs again from its start.
    Suspend,
    /// A goal of the library takes the builtin's place, and may leave choices.
    Delegate(Cell),
}

impl Stop {
    pub const OUT_OF_MEMORY: Self = Self::Limit(Limit::Memory);
}

impl Machine {
    /// An error whose formal term is flat.
    pub fn error(&mut self, formal: TermRef<'_>) -> Stop {
        self.import(formal).map_or_else(|stop| stop, Stop::Error)
    }

    pub fn instantiation_error(&mut self) -> Stop {
        self.formal("instantiation_error", &[], None)
    }

    pub fn type_error(&mut self, expected: &str, culprit: Cell) -> Stop {
        self.formal("type_error", &[expected], Some(culprit))
    }

    /// A type error, or an instantiation error where the culprit is unbound.
    pub fn expected(&mut self, kind: &str, culprit: Cell) -> Stop {
        if culprit.resolve().is_var() { self.instantiation_error() } else { self.type_error(kind, culprit) }
    }

    pub fn domain_error(&mut self, domain: &str, culprit: Cell) -> Stop {
        self.formal("domain_error", &[domain], Some(culprit))
    }

    pub fn existence_error(&mut self, kind: &str, culprit: Cell) -> Stop {
        self.formal("existence_error", &[kind], Some(culprit))
    }

    pub fn permission_error(&mut self, action: &str, kind: &str, culprit: Cell) -> Stop {
        self.formal("permission_error", &[action, kind], Some(culprit))
    }

    pub fn representation_error(&mut self, limit: &str) -> Stop {
        self.formal("representation_error", &[limit], None)
    }

    pub fn resource_error(&mut self, resource: &str) -> Stop {
        self.formal("resource_error", &[resource], None)
    }

    #[cold]
    fn formal(&mut self, name: &str, words: &[&str], culprit: Option<Cell>) -> Stop {
        let args: Vec<Cell> = words.iter().map(|word| self.atom(word)).chain(culprit).collect();
        Stop::Error(self.term(name, &args))
    }

    /// An argument that must be an atom.
    pub fn expect_atom(&mut self, term: Cell) -> Result<Atom, Stop> {
        term.as_atom().ok_or_else(|| self.expected("atom", term))
    }

    /// An argument that must be an integer. One beyond 61 bits is brought to the nearest that is not.
    #[inline]
    pub fn expect_integer(&mut self, term: Cell) -> Result<i64, Stop> {
        match (term.as_int(), term.blob()) {
            (Some(value), _) => Ok(value),
            (_, Some(super::cell::Blob::Positive)) => Ok(i64::MAX >> 3),
            (_, Some(super::cell::Blob::Negative)) => Ok(i64::MIN >> 3),
            _ => Err(self.expected("integer", term)),
        }
    }

    /// Hands the rest of a builtin's work to the library predicate `name`.
    pub fn delegate(&mut self, name: &str, args: &[Cell]) -> Stop {
        Stop::Delegate(self.term(name, args))
    }

    /// Returns to the host. If the proof goes on, the builtin runs again.
    pub fn suspend(&mut self, event: Event) -> Stop {
        self.event = Some(event);
        Stop::Suspend
    }

    /// The host's reply to `question`. The first time round there is none, and the builtin suspends.
    pub fn ask(&mut self, question: Cell) -> Result<Term, Stop> {
        match self.reply.take() {
            Some(Ok(answer)) => Ok(answer),
            Some(Err(ball)) => Err(Stop::Throw(self.import(ball.as_ref())?)),
            None => {
                let question = self.export(question)?;
                Err(self.suspend(Event::Asks(question)))
            }
        }
    }
}
