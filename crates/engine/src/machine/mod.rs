//! The machine's state and memory: a heap of terms, a stack of frames, a stack of choices and a trail.
//!
//! Every variable lives on the heap, so frames can be dropped freely. Nothing here recurses on a term.
#![expect(unsafe_code, reason = "the stacks are raw memory, behind `Cell` and the methods of `Machine`")]

pub mod cell;
mod collect;
mod compare;
mod continuation;
mod control;
mod convert;
mod errors;
mod heap;
mod meter;
mod record;
mod region;
pub mod stacks;
mod sweep;
mod unify;
mod walk;

use std::ops::{Deref, DerefMut};
use std::ptr::null_mut;

use cells_syntax::{Dialect, Syntax, Term};
use foldhash::HashMap;

pub use self::cell::Cell;
pub use self::continuation::Barrier;
pub use self::convert::Variables;
pub use self::errors::{Outcome, Stop};
pub use self::meter::CELLS_PER_STEP;
pub use self::record::Record;
use self::region::Region;
use self::stacks::Choice;
pub use self::sweep::Marks;
use crate::atoms::{Atom, Atoms};
use crate::builtins::{Bag, text};
use crate::database::Database;
use crate::dispatch::{CodeSpace, Ip, REGISTER_FILE, RecentDoors};
use crate::host::{Event, Setting};
use crate::number::{Context, Function};

pub struct Machine {
    /// The register file, which lies just before the machine.
    pub(crate) x: *mut Cell,
    /// The top of the heap. Like `e` and `fuel`, it is in a processor register while handlers run.
    pub(crate) h: *mut Cell,
    /// The current frame, whose slots lie below this address.
    pub(crate) e: *mut Cell,
    /// Steps left before the next safe point.
    pub(crate) fuel: i64,
    /// Where to go on after a return to the host.
    pub(crate) ip: Ip,
    /// The instruction for the driving loop to run, or none once the machine has stopped.
    pub(crate) next: Ip,
    /// Where to go on when the current predicate succeeds.
    pub(crate) cp: Ip,
    pub(crate) b: *mut Choice,
    /// The choice that a cut in the clause being entered goes back to.
    pub(crate) b0: *mut Choice,
    /// Bindings of cells below this are trailed. Too high is safe, so a cut leaves it alone.
    pub(crate) hb: *mut Cell,
    pub(crate) tr: *mut Cell,
    /// Backtracking keeps the heap below this, where non-backtrackable assignments put their values.
    pub(crate) frozen: *mut Cell,
    /// The newest choice that has a cleanup handler, or null.
    pub(crate) cleanup_level: *mut Choice,
    /// The first trail entry that may be an attributed variable whose goals have not run, or null.
    pub(crate) wake_from: *mut Cell,
    /// Fuel set aside to bring the next safe point forward.
    pub(crate) banked: i64,
    /// Where the interrupt that is ending goes on, in place of where it came from.
    pub(crate) detour: Option<Ip>,

    heap: Region,
    frames: Region,
    choices: Region,
    trail: Region,
    meter: meter::Meter,
    scratch: Scratch,
    /// Whether any variable has had attributes.
    attributed: bool,
    cleanups: Vec<(*mut Choice, Cell)>,
    /// For each global variable, a frozen structure whose argument is its value.
    pub(crate) globals: HashMap<Atom, Cell>,
    /// Results being gathered by `findall/3` and its relatives, innermost last.
    pub(crate) bags: Vec<Bag>,
    pub(crate) tables: crate::tables::Shelf,
    /// `[]`, or a frozen structure whose argument says where the proof is in a cell's Datalog recursion.
    pub(crate) watched: Cell,

    pub atoms: Atoms,
    pub database: Database,
    pub(crate) code: CodeSpace,
    pub(crate) recent_doors: RecentDoors,
    pub syntax: Syntax,
    pub text: text::State,
    pub arithmetic: Context,
    pub setting: Setting,
    /// Whether a call to an unknown predicate fails, where by default it is an error.
    pub unknown_fails: bool,
    /// The arithmetic function of each functor that has been evaluated.
    pub(crate) functions: HashMap<Cell, Function>,
    /// What the program has written and the host has not taken. Add to it with `write_output`.
    pub output: String,
    /// Why the machine is about to return to its host.
    pub(crate) event: Option<Event>,
    pub(crate) reply: Option<Result<Term, Term>>,
}

/// Work lists, kept so that small jobs allocate nothing.
#[derive(Default)]
struct Scratch {
    pairs: Vec<(cell::Args, cell::Args)>,
    terms: Vec<cell::Args>,
    copies: Vec<(cell::Args, usize)>,
    marked: Vec<*mut Cell>,
    record: Record,
}

/// Owns a machine. Its registers and its state share a region, so that one address reaches both.
pub struct Housing(Region);

impl Housing {
    pub fn new(setting: Setting, dialect: Dialect) -> Self {
        const NO_MEMORY: &str = "the system grants a few megabytes of address space";
        let home = Region::reserve(REGISTER_FILE * 8 + size_of::<Machine>()).expect(NO_MEMORY);
        // Under a cap on address space, take smaller stacks and leave as much again for everything else.
        let stacks = |bytes| {
            let _spare = Region::reserve(bytes * 4)?;
            let reserve = || Region::reserve(bytes);
            Some([reserve()?, reserve()?, reserve()?, reserve()?])
        };
        let [heap, frames, choices, trail] =
            (22..=34).rev().find_map(|bits| stacks(1 << bits)).expect(NO_MEMORY);
        let machine = Machine {
            x: home.base(),
            h: heap.base(),
            e: frames.base(),
            fuel: 0,
            ip: Ip::NONE,
            next: Ip::NONE,
            cp: Ip::NONE,
            b: null_mut(),
            b0: null_mut(),
            hb: heap.base(),
            tr: trail.base(),
            frozen: heap.base(),
            cleanup_level: null_mut(),
            wake_from: null_mut(),
            banked: 0,
            detour: None,
            meter: meter::Meter::new(heap.capacity()),
            heap,
            frames,
            choices,
            trail,
            scratch: Scratch::default(),
            attributed: false,
            cleanups: Vec::new(),
            globals: HashMap::default(),
            bags: Vec::new(),
            tables: Default::default(),
            watched: Cell::NIL,
            atoms: Atoms::new(),
            database: Database::default(),
            code: CodeSpace::default(),
            recent_doors: RecentDoors::EMPTY,
            syntax: Syntax::new(dialect),
            text: text::State::default(),
            arithmetic: Context::new(dialect == Dialect::Iso, 0, 0),
            setting,
            unknown_fails: false,
            functions: HashMap::default(),
            output: String::new(),
            event: None,
            reply: None,
        };
        let mut housing = Self(home);
        // SAFETY: the region has room for a machine after the register file.
        unsafe { housing.place().write(machine) };
        housing.reset_stacks();
        housing
    }

    fn place(&self) -> *mut Machine {
        self.0.base().wrapping_add(REGISTER_FILE).cast()
    }
}

impl Deref for Housing {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        // SAFETY: `new` put a machine there.
        unsafe { &*self.place() }
    }
}

impl DerefMut for Housing {
    fn deref_mut(&mut self) -> &mut Machine {
        // SAFETY: `new` put a machine there.
        unsafe { &mut *self.place() }
    }
}

impl Drop for Housing {
    fn drop(&mut self) {
        // SAFETY: `new` put a machine there, and nothing else drops it.
        unsafe { self.place().drop_in_place() }
    }
}

// SAFETY: every pointer in a machine leads to memory that the same machine owns, or to a constant.
unsafe impl Send for Housing {}
