//! Where compiled code and its constants live, and how the use of rules is recorded.
//!
//! Recording costs nothing once a rule has fired: the first instruction of its body is replaced by a trap,
//! which notes the rule and puts the instruction back.

use std::collections::BTreeMap;
use std::rc::Rc;

use foldhash::HashMap;

use super::{Handler, Ip, Op, REGISTER_FILE, REGISTERS, Slot, Vm, Word, slow_op};
use crate::database::PredicateId;
use crate::host::Position;
use crate::machine::cell::BOXED;
use crate::machine::{Cell, Machine, Marks, Record};

/// A stored rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    pub predicate: PredicateId,
    pub position: Position,
}

/// A handler that differs while a trap is set.
pub struct Patch {
    pub at: usize,
    pub armed: Handler,
    pub sprung: Handler,
}

pub struct Trap {
    pub rule: Rule,
    /// The trap itself, then the instruction before it, if that would run the two as one.
    pub patches: Vec<Patch>,
}

/// The code of one predicate, clause or query.
pub struct Code {
    pub words: Box<[std::cell::Cell<Word>]>,
    pub records: Vec<Rc<Record>>,
    pub traps: Vec<Trap>,
}

impl Code {
    fn start(&self) -> usize {
        self.words.as_ptr() as usize
    }

    fn bytes(&self) -> usize {
        8 * (self.words.len() + self.records.iter().map(|record| record.cells().len()).sum::<usize>()) + 128
    }

    fn set(&self, trap: &Trap, armed: bool) {
        for patch in &trap.patches {
            self.words[patch.at].set(Word { handler: if armed { patch.armed } else { patch.sprung } });
        }
    }
}

#[derive(Default)]
pub struct CodeSpace {
    by_address: BTreeMap<usize, Code>,
    bytes: usize,
    constants: HashMap<Cell, Slot>,
    /// Floats that only arithmetic reads, so that the heap never points to them.
    floats: HashMap<u64, (Slot, Box<[Cell; 2]>)>,
    /// The traps that have been sprung since they were last set.
    sprung: Vec<Ip>,
    /// The rules that have fired in this request, in order; again after each `rearm`.
    pub fired: Vec<Rule>,
}

impl CodeSpace {
    pub(super) fn install(&mut self, code: Code) -> Ip {
        let start = code.start();
        code.traps.iter().for_each(|trap| code.set(trap, true));
        self.bytes += code.bytes();
        self.by_address.insert(start, code);
        Ip(start as *const Word)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn slots_in_use(&self) -> usize {
        REGISTERS + self.constants.len() + self.floats.len()
    }

    /// Has every rule noted again when it next fires.
    pub fn rearm(&mut self) {
        for ip in std::mem::take(&mut self.sprung) {
            if let Some((code, trap)) = self.trap_at(ip) {
                code.set(trap, true);
            }
        }
    }

    /// Frees the code that none of `addresses` lies in.
    pub fn sweep(&mut self, addresses: impl Iterator<Item = usize>) {
        let used: foldhash::HashSet<usize> =
            addresses.filter_map(|address| self.around(address)).map(Code::start).collect();
        self.by_address.retain(|start, _| used.contains(start));
        self.bytes = self.by_address.values().map(Code::bytes).sum();
    }

    pub fn mark(&self, marks: &mut Marks) {
        for code in self.by_address.values() {
            // SAFETY: a word is eight initialised bytes, and nothing patches code meanwhile.
            marks.scan(unsafe { std::slice::from_raw_parts(code.words.as_ptr().cast(), code.words.len()) });
            code.records.iter().for_each(|record| marks.scan(record.cells()));
        }
    }

    fn around(&self, address: usize) -> Option<&Code> {
        let (start, code) = self.by_address.range(..=address).next_back()?;
        (address < start + 8 * code.words.len()).then_some(code)
    }

    fn trap_at(&self, ip: Ip) -> Option<(&Code, &Trap)> {
        let code = self.around(ip.0 as usize)?;
        let index =
            code.traps.binary_search_by_key(&((ip.0 as usize - code.start()) / 8), |trap| trap.patches[0].at);
        Some((code, &code.traps[index.ok()?]))
    }
}

slow_op!(Spring => |machine, ip| {
    let (code, trap) = machine.code.trap_at(ip).expect("a trap is listed in its code");
    code.set(trap, false);
    let rule = trap.rule;
    machine.code.fired.push(rule);
    machine.code.sprung.push(ip);
    ip
});

impl Machine {
    /// The place of a constant in the pool, which keeps it for good. With `add`, it is put there if it fits.
    pub(crate) fn pooled(&mut self, constant: Cell, add: bool) -> Option<Slot> {
        self.code.constants.get(&constant).copied().or_else(|| {
            let slot = self.pool(constant, add)?;
            self.code.constants.insert(constant, slot);
            Some(slot)
        })
    }

    pub(crate) fn pooled_float(&mut self, value: f64, add: bool) -> Option<Slot> {
        self.code.floats.get(&value.to_bits()).map(|&(slot, _)| slot).or_else(|| {
            let boxed = Box::new([Cell::FLOAT_HEADER, Cell(value.to_bits())]);
            let slot = self.pool(Cell::pointing(BOXED, boxed.as_ptr()), add)?;
            self.code.floats.insert(value.to_bits(), (slot, boxed));
            Some(slot)
        })
    }

    fn pool(&mut self, value: Cell, add: bool) -> Option<Slot> {
        let slot = Some(self.code.slots_in_use()).filter(|&slot| add && slot < REGISTER_FILE)?;
        // SAFETY: the slot is in the register file.
        unsafe { *self.x.add(slot) = value };
        Some(slot as Slot)
    }
}
