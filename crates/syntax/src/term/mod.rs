//! Terms outside the machine: one flat byte string each.
//!
//! The same bytes are analysed, stored and sent to workers. Because a term is flat, cloning, comparing,
//! hashing and dropping it never recurse, however deep it is.

mod build;
mod encoding;
mod view;

pub use build::Builder;
pub use encoding::Malformed;
pub use view::{Args, Subterms, TermRef, View};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// An owned term. Variables are numbers; two terms are equal when their bytes are.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Term(Box<[u8]>);

impl Term {
    /// Builds a term from its parts, given in prefix order.
    pub fn build(fill: impl FnOnce(&mut Builder)) -> Self {
        let mut builder = Builder::default();
        fill(&mut builder);
        builder.finish()
    }

    pub fn var(number: u32) -> Self {
        Self::build(|b| b.var(number))
    }

    pub fn atom(name: &str) -> Self {
        Self::build(|b| b.atom(name))
    }

    pub fn string(text: &str) -> Self {
        Self::build(|b| b.string(text))
    }

    pub fn int(value: i64) -> Self {
        Self::build(|b| b.int(value))
    }

    pub fn float(value: f64) -> Self {
        Self::build(|b| b.float(value))
    }

    /// `name(args…)`. The arguments are copied, so use a [`Builder`] to nest deeply.
    pub fn compound<T: AsTerm>(name: &str, args: impl IntoIterator<Item = T>) -> Self {
        let args: Vec<T> = args.into_iter().collect();
        Self::build(|b| {
            b.compound(name, args.len());
            args.iter().for_each(|arg| b.term(arg.as_term()));
        })
    }

    pub fn list<T: AsTerm>(items: impl IntoIterator<Item = T>) -> Self {
        Self::build(|b| {
            for item in items {
                b.cons();
                b.term(item.as_term());
            }
            b.nil();
        })
    }

    pub fn as_ref(&self) -> TermRef<'_> {
        TermRef::trusted(&self.0)
    }

    pub fn view(&self) -> View<'_> {
        self.as_ref().view()
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }
}

/// A term, owned or borrowed.
pub trait AsTerm {
    fn as_term(&self) -> TermRef<'_>;
}

impl AsTerm for Term {
    fn as_term(&self) -> TermRef<'_> {
        self.as_ref()
    }
}

impl AsTerm for TermRef<'_> {
    fn as_term(&self) -> TermRef<'_> {
        *self
    }
}

impl<T: AsTerm> AsTerm for &T {
    fn as_term(&self) -> TermRef<'_> {
        (*self).as_term()
    }
}

impl std::fmt::Debug for Term {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Debug::fmt(&self.as_ref(), f)
    }
}

impl Serialize for Term {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Term {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = <&[u8]>::deserialize(deserializer)?;
        TermRef::checked(bytes).map(TermRef::to_term).map_err(de::Error::custom)
    }
}
