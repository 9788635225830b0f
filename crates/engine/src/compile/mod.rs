//! The compiler: clauses to steps, steps to instructions.
//!
//! A predicate is compiled whole when it is first called, so loading is cheap and selection sees every clause.
//! The compiler recurses only within fixed limits: larger terms become images, larger bodies are refused.

mod body;
mod branches;
mod candidate;
mod control;
mod goals;
mod higher_order;
mod leaf;
mod lower;
mod places;
mod select;
mod steps;

pub use self::goals::{Body, check_body, control_parts};
use self::lower::Lowerer;
pub use self::lower::head_of;
use self::steps::Step;
use crate::atoms::{Atom, Functor};
use crate::database::Scope;
use crate::dispatch::{Callee, Instruction, Ip, Label, Rule};
use crate::machine::{Cell, Machine, Stop};

/// The most arguments that a predicate can have.
pub const MAX_ARITY: u32 = 1024;

/// A clause on the heap, and the stored rule that it is.
#[derive(Clone, Copy)]
pub struct Source {
    pub clause: Cell,
    pub rule: Option<Rule>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Predicate,
    /// One clause, entered from its row with the choice to cut to already noted.
    Row,
    /// A goal that runs once, and so leaves no constant in the pool.
    Query,
}

/// A predicate that the compiler made up, to be compiled into the same code.
struct Helper {
    door: Label,
    functor: Functor,
    clauses: Vec<Source>,
}

/// One piece of code in the making.
struct Unit<'m> {
    machine: &'m mut Machine,
    scope: Scope,
    purpose: Purpose,
    out: Vec<Instruction>,
    labels: u32,
    helpers: Vec<Helper>,
    /// The helper being compiled, which calls itself by its functor.
    recursion: Option<(Functor, Label)>,
}

impl Machine {
    /// Compiles the clauses of one predicate. They must not be cyclic, and their bodies must be goals.
    pub(crate) fn compile(&mut self, sources: &[Source], scope: Scope, purpose: Purpose) -> Result<Ip, Stop> {
        let mut unit = Unit::new(self, scope, purpose);
        unit.predicate(sources, purpose == Purpose::Row)?;
        while let Some(Helper { door, functor, clauses }) = unit.helpers.pop() {
            let target = unit.label();
            unit.out.extend([
                Instruction::Door { label: door, target, arity: functor.arity },
                Instruction::Label(target),
            ]);
            unit.recursion = Some((functor, door));
            unit.predicate(&clauses, false)?;
        }
        let Unit { out, labels, .. } = unit;
        self.charge(out.len() * 8);
        Ok(self.install(&out, labels))
    }

    /// Whether the library's goal becomes something other than a call to its own predicate.
    pub(crate) fn opens_up(&mut self, goal: Cell) -> Result<bool, Stop> {
        let own = goal.functor().map(|functor| self.predicate(Scope::Library, functor));
        let own = own.map(|id| std::ptr::from_ref(&*self.database[id].door).cast());
        let clause = self.compound(Atom::NECK, &[goal, goal]);
        let clause = Lowerer::clause(
            &mut Unit::new(self, Scope::Library, Purpose::Query),
            Source { clause, rule: None },
        )?;
        Ok(!matches!(clause.body[..], [Step::Call(Callee::Door(door), _)] if Some(door) == own))
    }
}

impl<'m> Unit<'m> {
    fn new(machine: &'m mut Machine, scope: Scope, purpose: Purpose) -> Self {
        Self { machine, scope, purpose, out: Vec::new(), labels: 0, helpers: Vec::new(), recursion: None }
    }

    fn predicate(&mut self, sources: &[Source], entered: bool) -> Result<(), Stop> {
        let clauses =
            sources.iter().map(|&source| Lowerer::clause(self, source)).collect::<Result<Vec<_>, _>>()?;
        let arity = sources.first().map_or(0, |source| lower::head_of(source.clause).args().len() as u32);
        select::generate(self, &clauses, arity, entered)
    }

    fn label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    fn emit(&mut self, instruction: Instruction) {
        self.out.push(instruction);
    }

    fn too_large(&mut self) -> Stop {
        self.machine.resource_error("clause_size")
    }
}
