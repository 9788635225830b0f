//! The instructions, as the compiler gives them.

use std::rc::Rc;

use super::{Rule, Slot};
use crate::atoms::Functor;
use crate::builtins::Builtin;
use crate::machine::cell::{ATOM, Blob, INT, LIST, REF, STRUCT};
use crate::machine::{Cell, Record};
use crate::number::Function;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub u32);

/// The places that hold values still to be read.
#[derive(Clone, Debug)]
pub struct Live {
    pub framed: bool,
    pub places: Vec<Slot>,
}

/// An argument of a compound that is matched or built.
#[derive(Clone, Copy, Debug)]
pub enum Field {
    /// Goes to a register: what is there when matching, a new variable when building.
    Fresh(Slot),
    Value(Slot),
}

#[derive(Clone, Copy, Debug)]
pub enum Callee {
    /// The address of a predicate's door.
    Door(*const ()),
    /// A door within this code: see `Instruction::Door`.
    Local(Label),
}

#[derive(Clone, Copy, Debug)]
pub enum CutTo {
    /// The choice before the clause was entered.
    Entry,
    Level(Slot),
    /// The choice before this one.
    Below(Slot),
}

/// The outcomes of a comparison for which a test holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Orders(pub u8);

impl Orders {
    pub const LESS: Self = Self(1);
    pub const EQUAL: Self = Self(2);
    pub const AT_MOST: Self = Self(3);
    pub const GREATER: Self = Self(4);
    pub const UNEQUAL: Self = Self(5);
    pub const AT_LEAST: Self = Self(6);
    pub const ANY: Self = Self(7);

    #[inline(always)]
    pub const fn contains(self, order: std::cmp::Ordering) -> bool {
        self.0 >> (order as i8 + 1) & 1 != 0
    }

    /// The same test with its operands swapped.
    pub const fn mirrored(self) -> Self {
        Self(self.0 & 2 | self.0 >> 2 | (self.0 & 1) << 2)
    }
}

/// A set of kinds of term.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Types(pub u16);

impl Types {
    /// The empty list, which only ISO counts as an atom.
    pub const NIL: Self = Self(1 << 5);
    pub const VAR: Self = Self(1 << REF);
    pub const NONVAR: Self = Self(!Self::VAR.0);
    pub const COMPOUND: Self = Self(1 << STRUCT | 1 << LIST);
    pub const ATOM: Self = Self(1 << ATOM);
    pub const CALLABLE: Self = Self(1 << ATOM | Self::COMPOUND.0);
    pub const ATOMIC: Self = Self(Self::NONVAR.0 & !Self::COMPOUND.0);
    pub const FLOAT: Self = Self::boxed(Blob::Float);
    pub const STRING: Self = Self::boxed(Blob::String);
    pub const INTEGER: Self = Self(1 << INT | Self::boxed(Blob::Positive).0 | Self::boxed(Blob::Negative).0);
    pub const RATIONAL: Self = Self(Self::INTEGER.0 | Self::boxed(Blob::Rational).0);
    pub const NUMBER: Self = Self(Self::RATIONAL.0 | Self::FLOAT.0);

    const fn boxed(kind: Blob) -> Self {
        Self(1 << (8 + kind as u16))
    }

    #[inline(always)]
    pub fn contains(self, term: Cell) -> bool {
        let kind = if term == Cell::NIL { Self::NIL.0 } else { 1 << term.tag() };
        self.0 & term.blob().map_or(kind, |blob| Self::boxed(blob).0) != 0
    }
}

/// Results go to registers. A test goes to `otherwise` when false, or backtracks where there is none; it
/// goes to `undecided`, where there is one, if it cannot tell at once or bindings could change its result.
#[derive(Clone)]
pub enum Instruction {
    Label(Label),
    /// What follows is the body of a stored rule, whose use is reported.
    Fired(Rule),
    /// Data for `Callee::Local`.
    Door {
        label: Label,
        target: Label,
        arity: u32,
    },
    /// Pays this many steps for building terms, so that a slice of fuel bounds what the heap can grow by.
    Charge(Slot),
    Jump(Label),
    Fail,

    Move {
        to: Slot,
        from: Slot,
    },
    /// Pushes a frame with this many slots.
    Allocate(Slot),
    Save {
        to: Slot,
        from: Slot,
    },
    Call {
        callee: Callee,
        live: Live,
    },
    /// The last call, after dropping the frame if there is one.
    Execute {
        callee: Callee,
        framed: bool,
    },
    Proceed {
        framed: bool,
    },
    Builtin {
        builtin: &'static Builtin,
        args: Vec<Slot>,
        live: Live,
    },
    /// Runs the goals of attributed variables that have been bound.
    Wake {
        once: bool,
        live: Live,
    },

    Fresh(Slot),
    Constant(Slot, Cell),
    Load(Slot, Rc<Record>),
    /// Unifies the subject with a compound.
    Get {
        subject: Slot,
        functor: Functor,
        fields: Vec<Field>,
    },
    Put {
        to: Slot,
        functor: Functor,
        fields: Vec<Field>,
    },
    /// Loads the arguments of a subject that a switch has found to have this functor.
    Unpack {
        subject: Slot,
        functor: Functor,
        to: Vec<Slot>,
    },
    Unify(Slot, Slot),
    /// With no function, evaluates its one argument.
    Evaluate {
        to: Slot,
        function: Option<Function>,
        args: Vec<Slot>,
    },

    /// Resolves a register, and goes by what it holds. Keys are immediates and functor headers.
    Switch {
        subject: Slot,
        unbound: Label,
        attributed: Label,
        cases: Vec<(Cell, Label)>,
        default: Label,
    },
    Compare {
        holds: Orders,
        left: Slot,
        right: Slot,
        otherwise: Option<Label>,
        undecided: Option<Label>,
    },
    Order {
        holds: Orders,
        left: Slot,
        right: Slot,
        otherwise: Option<Label>,
        undecided: Option<Label>,
    },
    Type {
        holds: Types,
        subject: Slot,
        otherwise: Option<Label>,
        undecided: Option<Label>,
    },
    /// A unification as a test: `=` keeps its bindings, `\=` holds when there can be none.
    TryUnify {
        negated: bool,
        left: Slot,
        right: Slot,
        otherwise: Option<Label>,
        live: Live,
    },

    /// The three that take clauses in turn, each of which starts at `target`.
    Try {
        arity: u32,
        alternative: Label,
        target: Label,
    },
    Retry {
        arity: u32,
        alternative: Label,
        target: Label,
    },
    Trust {
        arity: u32,
        target: Label,
    },
    /// Notes the current choice as the one that `CutTo::Entry` goes back to.
    Enter,
    /// Names the current choice, or the one noted on entry.
    Level {
        to: Slot,
        of_entry: bool,
    },
    /// A choice within a clause, and its name.
    Either {
        level: Slot,
        alternative: Label,
        catches: bool,
    },
    /// Where such a choice leads. After a catching one the ball is in the first register.
    Otherwise {
        label: Label,
        live: Live,
        catches: bool,
    },
    /// Leaves the goal of a catching choice.
    Uncatch(Slot),
    Cut {
        to: CutTo,
        live: Live,
    },
    /// Disables one choice and keeps those after it.
    SoftCut(Slot),
}
