//! The names of a cell's vocabulary, and the entities that its facts are about.

use std::fmt;

use cells_syntax::{Indicator, Term, TermRef};
use serde::{Deserialize, Deserializer, Serialize, de};

/// The typed facts whose second argument is a name of the vocabulary.
const TYPED: [(&str, usize); 4] = [("attribute", 3), ("metric", 3), ("relation", 3), ("tag", 2)];

/// A text with more bytes or words than this is a value, and no entity's name.
const LONGEST_NAME: (usize, usize) = (80, 4);

/// What a clause or a goal speaks of.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Topic {
    Predicate(Indicator),
    /// Such as the relation `works_at`.
    Typed(#[serde(deserialize_with = "read_kind")] TypedKind, Box<str>),
}

/// It has a name of its own, since serde would try to borrow a plain `&str`.
type TypedKind = &'static str;

fn read_kind<'de, D: Deserializer<'de>>(deserializer: D) -> Result<TypedKind, D::Error> {
    let name = <&str>::deserialize(deserializer)?;
    let kind = TYPED.into_iter().map(|(kind, _)| kind).find(|kind| *kind == name);
    kind.ok_or_else(|| de::Error::custom("no kind of typed fact"))
}

/// Whether its clauses are typed facts, and so of many topics.
pub fn is_typed(predicate: &Indicator) -> bool {
    TYPED.contains(&(&predicate.name, predicate.arity as usize))
}

/// The kind of typed fact that a term is.
pub fn typed_kind(term: TermRef<'_>) -> Option<&'static str> {
    TYPED.into_iter().find(|kind| term.functor() == Some(*kind)).map(|(kind, _)| kind)
}

impl Topic {
    pub fn of(goal: TermRef<'_>) -> Option<Self> {
        match typed_kind(goal).and_then(|kind| Some((kind, goal.args().nth(1)?.as_atom()?))) {
            Some((kind, name)) => Some(Self::Typed(kind, name.into())),
            None => goal.indicator().map(Self::Predicate),
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Predicate(Indicator { name, .. }) | Self::Typed(_, name) => name,
        }
    }

    /// How many arguments it has beside its name.
    pub fn arity(&self) -> usize {
        match self {
            Self::Predicate(predicate) => predicate.arity as usize,
            Self::Typed("tag", _) => 1,
            Self::Typed(..) => 2,
        }
    }

    /// The predicate that holds its clauses.
    pub fn predicate(&self) -> Indicator {
        match self {
            Self::Predicate(predicate) => predicate.clone(),
            Self::Typed(kind, _) => Indicator::new(kind, self.arity() as u32 + 1),
        }
    }

    /// The arguments of a goal, without the name of a typed one.
    pub(crate) fn arguments(goal: TermRef<'_>) -> impl Iterator<Item = TermRef<'_>> {
        let is_typed = typed_kind(goal).is_some();
        let is_name =
            move |place, argument: TermRef<'_>| is_typed && place == 1 && argument.as_atom().is_some();
        goal.args().enumerate().filter(move |&(place, it)| !is_name(place, it)).map(|(_, argument)| argument)
    }

    pub(crate) fn with(&self, mut arguments: Vec<Term>) -> Term {
        match self {
            Self::Predicate(predicate) if arguments.is_empty() => Term::atom(&predicate.name),
            Self::Predicate(predicate) => Term::compound(&predicate.name, arguments),
            Self::Typed(kind, name) => {
                arguments.insert(1, Term::atom(name));
                Term::compound(kind, arguments)
            }
        }
    }
}

/// `edge/2`, or `relation(_, works_at, _)`.
impl fmt::Display for Topic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Predicate(predicate) => predicate.fmt(f),
            Self::Typed("tag", name) => write!(f, "tag(_, {})", Term::atom(name)),
            Self::Typed(kind, name) => write!(f, "{kind}(_, {}, _)", Term::atom(name)),
        }
    }
}

/// The names in a fact, and the number that it starts with, which is taken for an id.
pub fn entities(fact: TermRef<'_>) -> Vec<TermRef<'_>> {
    let is_name = |text: &str| text.len() <= LONGEST_NAME.0 && text.split(' ').nth(LONGEST_NAME.1).is_none();
    let id = fact.args().next().filter(|first| first.as_int().is_some());
    let names =
        Topic::arguments(fact).flat_map(TermRef::subterms).filter(|it| it.as_text().is_some_and(is_name));
    let mut entities: Vec<_> = id.into_iter().chain(names).collect();
    entities.sort_unstable_by_key(|entity| entity.bytes());
    entities.dedup();
    entities
}
