//! What analysis says of a rule or a goal.

use cells_syntax::Indicator;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Findings {
    /// Every predicate that it can call, directly or not, in order of name. Control constructs are left out.
    pub reaches: Vec<Indicator>,
    /// False where it reaches more than [`crate::MAX_SURFACE`] predicates, and only those that it calls
    /// itself are listed. [`crate::Program::reaches`] gives them all.
    pub reaches_complete: bool,
    pub effects: Effects,
    /// The first few predicates that it reaches and that do not exist.
    pub undefined: Vec<Indicator>,
    /// Why it must be refused. Empty for a valid rule.
    pub violations: Vec<Violation>,
    /// The first few builtins that it reaches and that only SWI-Prolog has.
    pub needs_full_tier: Vec<Indicator>,
    pub termination: Termination,
    pub warnings: Vec<Warning>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Effects {
    /// It adds or removes clauses.
    pub writes: bool,
    pub calls_tools: bool,
    pub reads_cells: bool,
    /// It prints, or uses what lasts for one request: global variables, chance, the time.
    pub output: bool,
    /// It calls a goal that is built at run time, which is checked then and may do any of the above.
    pub dynamic: bool,
    /// It reaches a goal that the sandbox refuses, so it never runs.
    pub forbidden: bool,
}

impl Effects {
    /// Whether running it twice could differ, to others, from running it once.
    pub fn may_act(self) -> bool {
        self.writes || self.calls_tools || self.dynamic
    }

    /// The names of the effects, or just `pure`.
    pub fn names(self) -> Vec<&'static str> {
        let all = [
            (self.writes, "writes"),
            (self.calls_tools, "calls_tools"),
            (self.reads_cells, "reads_cells"),
            (self.output, "output"),
            (self.dynamic, "dynamic"),
            (self.forbidden, "forbidden"),
            (self == Self::default(), "pure"),
        ];
        all.into_iter().filter_map(|(has, name)| has.then_some(name)).collect()
    }

    pub fn add(&mut self, other: Self) {
        self.writes |= other.writes;
        self.calls_tools |= other.calls_tools;
        self.reads_cells |= other.reads_cells;
        self.forbidden |= other.forbidden;
        self.output |= other.output;
        self.dynamic |= other.dynamic;
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Violation {
    pub predicate: Indicator,
    /// A whole sentence, which names the predicate.
    pub reason: String,
}

/// From the best to the worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Class {
    /// Every call ends, in a cell.
    Datalog,
    /// Calls in the listed modes are proved to end.
    WellFounded,
    /// It may go on giving answers, so callers should limit them.
    Generator,
    /// No reason was found for it to end.
    #[default]
    Unbounded,
}

impl Class {
    pub fn name(self) -> &'static str {
        match self {
            Self::Datalog => "datalog",
            Self::WellFounded => "well_founded",
            Self::Generator => "generator",
            Self::Unbounded => "unbounded",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Termination {
    pub class: Class,
    /// Why, in words.
    pub basis: String,
    /// The calls that are proved to end, such as `append(i,o,o)`: `i` is ground, and `o` anything.
    pub modes: Vec<String>,
    /// Whether the proof counts on the numbers in the input and the facts being integers.
    pub assumes_integers: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Warning {
    pub code: String,
    pub message: String,
    pub fix: String,
}

impl Warning {
    pub(crate) fn new(code: &str, message: String, fix: impl Into<String>) -> Self {
        Self { code: code.into(), message, fix: fix.into() }
    }
}
