//! From instructions to words.

use std::rc::Rc;

use super::arithmetic::{Compare, Evaluate};
use super::builtins::{Argument, Inline, NameAndArity, ThreeWay};
use super::calls::{Call, Charge, Execute, Jump, Moves, Proceed, Saves, Wake};
use super::choices::{
    ANY, BELOW_LEVEL, Cut, Discard, Either, Enter, Fail, Level, Otherwise, Retry, SoftCut, TO_ENTRY,
    TO_LEVEL, Try, Uncatch,
};
use super::choose::{
    Choose, Follower, alone, calling, computing, ending, evaluator, pick, shaped, unpacking,
};
use super::code::{Code, Patch, Spring, Trap};
use super::guards::{Identical, Match, Order, Switch, TryUnify, Type, home_of};
use super::terms::{Constant, Fields, Fresh, Get, Load, Put, Unify, Unpack};
use super::{Callee, CutTo, FRESH, Field, Instruction, Ip, Label, Live, Orders, Rule, Slot, Word, stubs};
use crate::atoms::Functor;
use crate::machine::{Cell, Machine, Record};

/// The most moves, or saves, in one instruction.
const MOST_MOVES: usize = 6;

/// A whole word of an instruction.
enum Extra {
    Bits(u64),
    To(Label),
    Live(Live),
}

fn address<T>(address: *const T) -> Extra {
    Extra::Bits(address as u64)
}

fn exits(otherwise: Option<Label>, undecided: Option<Label>) -> [Extra; 2] {
    [otherwise.map_or(address(stubs::fail().0), Extra::To), undecided.map_or(Extra::Bits(0), Extra::To)]
}

impl From<Callee> for Extra {
    fn from(callee: Callee) -> Self {
        match callee {
            Callee::Door(door) => address(door),
            Callee::Local(label) => Self::To(label),
        }
    }
}

struct Encoder {
    words: Vec<Word>,
    labels: Vec<usize>,
    /// Words to fill in once addresses are known.
    jumps: Vec<(usize, Label)>,
    lists: Vec<(usize, Live)>,
    /// Switches that a `Match` has taken the place of, to be put at the end.
    moved: Vec<Instruction>,
    records: Vec<Rc<Record>>,
    traps: Vec<Trap>,
    firing: Option<Rule>,
    previous: Option<(usize, Choose)>,
}

impl Machine {
    /// Encodes and installs code that uses `labels` labels, and gives its first instruction.
    pub(crate) fn install(&mut self, instructions: &[Instruction], labels: u32) -> Ip {
        let mut encoder = Encoder {
            words: Vec::new(),
            labels: vec![0; labels as usize],
            jumps: Vec::new(),
            lists: Vec::new(),
            moved: Vec::new(),
            records: Vec::new(),
            traps: Vec::new(),
            firing: None,
            previous: None,
        };
        encoder.encode_all(instructions);
        let moved = std::mem::take(&mut encoder.moved);
        encoder.encode_all(&moved);
        let code = encoder.finish();
        self.code.install(code)
    }
}

impl Encoder {
    fn encode_all(&mut self, mut rest: &[Instruction]) {
        while let [first, others @ ..] = rest {
            rest = match first {
                Instruction::Move { .. } | Instruction::Call { .. } | Instruction::Execute { .. } => {
                    self.moves(rest)
                }
                Instruction::Allocate(_) | Instruction::Save { .. } => self.saves(rest),
                _ => self.matching(rest).unwrap_or_else(|| {
                    self.single(first);
                    others
                }),
            };
        }
    }

    /// Encodes a run of moves, with the call that ends it.
    fn moves<'i>(&mut self, mut rest: &'i [Instruction]) -> &'i [Instruction] {
        let mut pairs = Vec::new();
        while let ([Instruction::Move { to, from }, others @ ..], true) = (rest, pairs.len() < 2 * MOST_MOVES)
        {
            pairs.extend([*to, *from]);
            rest = others;
        }
        let count = pairs.len() / 2;
        match rest {
            [Instruction::Call { callee, live }, ..] => {
                let choose = pick!(count, N in [0 1 2 3 4 5 6] => alone::<Call<N>>);
                self.put_as(
                    Follower::Call(count),
                    choose,
                    &pairs,
                    [(*callee).into(), Extra::Live(live.clone())],
                );
            }
            &[Instruction::Execute { callee, framed }, ..] => {
                let choose = match framed {
                    true => pick!(count, N in [0 1 2 3 4 5 6] => alone::<Execute<N, true>>),
                    false => pick!(count, N in [0 1 2 3 4 5 6] => alone::<Execute<N, false>>),
                };
                self.put_as(Follower::Execute(count, framed), choose, &pairs, [callee.into()]);
            }
            _ => {
                self.put(pick!(count, N in [1 2 3 4 5 6] => alone::<Moves<N>>), &pairs, []);
                return rest;
            }
        }
        &rest[1..]
    }

    /// Encodes a run of saves, with the allocation that starts it.
    fn saves<'i>(&mut self, rest: &'i [Instruction]) -> &'i [Instruction] {
        let (mut operands, mut rest) = match rest {
            [Instruction::Allocate(slots), others @ ..] => (vec![2 + slots], others),
            _ => (vec![0], rest),
        };
        while let ([Instruction::Save { to, from }, others @ ..], true) =
            (rest, operands.len() < 2 * MOST_MOVES)
        {
            operands.extend([*to, *from]);
            rest = others;
        }
        let choose = match operands[0] {
            0 => {
                pick!(operands.len() / 2, N in [1 2 3] => calling::<Saves<N, false>>, else pick!(operands.len() / 2, N in [4 5 6] => alone::<Saves<N, false>>))
            }
            _ => pick!(operands.len() / 2, N in [0 1 2 3 4 5 6] => calling::<Saves<N, true>>),
        };
        self.put(choose, &operands, []);
        rest
    }

    /// Encodes a switch with one compound case, which comes next and starts by unpacking, as a `Match`.
    fn matching<'i>(&mut self, rest: &'i [Instruction]) -> Option<&'i [Instruction]> {
        let [switch, Instruction::Label(next), Instruction::Unpack { subject, functor, to }, rest @ ..] =
            rest
        else {
            return None;
        };
        let Instruction::Switch { subject: switched, unbound, attributed, cases, default } = switch else {
            return None;
        };
        let header = Cell::header(*functor);
        let (compound, cases): (Vec<_>, Vec<_>) =
            cases.iter().partition(|(key, _)| key.tag() == header.tag());
        if subject != switched || compound != [(header, *next)] {
            return None;
        }
        let elsewhere = Label(self.labels.len() as u32);
        self.labels.push(0);
        let switch = Instruction::Switch {
            subject: *subject,
            unbound: *unbound,
            attributed: *attributed,
            cases,
            default: *default,
        };
        self.moved.extend([Instruction::Label(elsewhere), switch]);
        let operands = [&[*subject, to.len() as Slot], &to[..]].concat();
        self.put(unpacking!(Match, *functor), &operands, [Extra::Bits(header.0), Extra::To(elsewhere)]);
        Some(rest)
    }

    fn single(&mut self, instruction: &Instruction) {
        use Instruction as I;
        match *instruction {
            I::Move { .. } | I::Call { .. } | I::Execute { .. } | I::Allocate(_) | I::Save { .. } => {
                unreachable!("encoded in runs")
            }
            I::Label(label) => self.place(label),
            I::Fired(rule) => self.firing = Some(rule),
            I::Door { label, target, arity } => {
                self.place(label);
                self.data([Extra::To(target), Extra::Bits(arity.into())]);
            }
            I::Jump(target) => self.put(alone::<Jump>, &[], [Extra::To(target)]),
            I::Charge(steps) => self.put(alone::<Charge>, &[steps], []),
            I::Fail => self.put(alone::<Fail>, &[], []),
            I::Proceed { framed: true } => {
                self.put_as(Follower::Proceed(true), alone::<Proceed<true>>, &[], [])
            }
            I::Proceed { framed: false } => {
                self.put_as(Follower::Proceed(false), alone::<Proceed<false>>, &[], [])
            }
            I::Builtin { builtin, ref args, ref live } => {
                let choose = match (builtin.name, args.len()) {
                    ("arg", 3) => alone::<Argument>,
                    ("functor", 3) => alone::<NameAndArity>,
                    ("compare", 3) => alone::<ThreeWay>,
                    (_, arity) => pick!(arity, N in [0 1 2 3 4 5 6 7 8 9] => alone::<Inline<N>>),
                };
                self.put(choose, args, [address(builtin), Extra::Live(live.clone())]);
            }
            I::Wake { once, ref live } => {
                self.put(
                    if once { ending::<Wake<true>> } else { alone::<Wake<false>> },
                    &[],
                    [Extra::Live(live.clone())],
                );
            }
            I::Fresh(to) => self.put_as(Follower::Fresh, calling::<Fresh>, &[to], []),
            I::Constant(to, value) => self.put(alone::<Constant>, &[to], [Extra::Bits(value.0)]),
            I::Load(to, ref record) => {
                self.records.push(record.clone());
                self.put(alone::<Load>, &[to], [address(Rc::as_ptr(record))]);
            }
            I::Get { subject, functor, ref fields } => {
                self.compound(subject, functor, fields, |values| shaped!(Get, functor, values))
            }
            I::Put { to, functor, ref fields } => {
                self.compound(to, functor, fields, |values| shaped!(Put, functor, values))
            }
            I::Unpack { subject, functor, ref to } => {
                self.put(unpacking!(Unpack, functor), &[&[subject, to.len() as Slot], &to[..]].concat(), []);
            }
            I::Unify(left, right) => self.put_as(Follower::Unify, ending::<Unify>, &[left, right], []),
            I::Evaluate { to, function: None, ref args } => self.put(alone::<Evaluate>, &[to, args[0]], []),
            I::Evaluate { to, function: Some(function), ref args } => {
                let operands = [&[to, args.len() as Slot], &args[..]].concat();
                self.put(evaluator(function), &operands, [Extra::Bits(function as u64)]);
            }
            I::Switch { subject, unbound, attributed, ref cases, default } => {
                self.switch(subject, [unbound, attributed, default], cases)
            }
            I::Compare { holds, left, right, otherwise, undecided } => {
                let choose = pick!(holds.0, H in [1 2 3 4 5 6] => alone::<Compare<{ H as u8 }>>);
                self.put_as(
                    Follower::Compare(holds),
                    choose,
                    &[left, right, holds.0.into()],
                    exits(otherwise, undecided),
                );
            }
            I::Order { holds, left, right, otherwise, undecided } => {
                let choose = match holds {
                    Orders::EQUAL => alone::<Identical<true>>,
                    Orders::UNEQUAL => alone::<Identical<false>>,
                    _ => alone::<Order>,
                };
                self.put(choose, &[left, right, holds.0.into()], exits(otherwise, undecided));
            }
            I::Type { holds, subject, otherwise, undecided } => {
                self.put(alone::<Type>, &[subject, holds.0 as Slot], exits(otherwise, undecided));
            }
            I::TryUnify { negated, left, right, otherwise, ref live } => {
                let [otherwise, _] = exits(otherwise, None);
                let choose = if negated { alone::<TryUnify<true>> } else { alone::<TryUnify<false>> };
                self.put(choose, &[left, right], [otherwise, Extra::Live(live.clone())]);
            }
            I::Try { arity, alternative, target } => {
                let choose = pick!(arity, N in [0 1 2 3 4 5] => alone::<Try<N>>, else alone::<Try<ANY>>);
                self.put(choose, &[arity as Slot], [Extra::To(alternative), Extra::To(target)]);
            }
            I::Retry { arity, alternative, target } => {
                let choose = pick!(arity, N in [0 1 2 3 4 5] => alone::<Retry<N, false>>, else alone::<Retry<ANY, false>>);
                self.put(choose, &[arity as Slot], [Extra::To(alternative), Extra::To(target)]);
            }
            I::Trust { arity, target } => {
                let choose = pick!(arity, N in [0 1 2 3 4 5] => alone::<Retry<N, true>>, else alone::<Retry<ANY, true>>);
                self.put(choose, &[arity as Slot], [Extra::To(target)]);
            }
            I::Enter => self.put(alone::<Enter>, &[], []),
            I::Level { to, of_entry } => {
                self.put(if of_entry { alone::<Level<true>> } else { alone::<Level<false>> }, &[to], [])
            }
            I::Either { level, alternative, catches } => {
                self.put(
                    if catches { alone::<Either<true>> } else { alone::<Either<false>> },
                    &[level],
                    [Extra::To(alternative)],
                );
            }
            I::Otherwise { label, ref live, catches } => {
                self.data([Extra::Live(live.clone())]);
                self.place(label);
                self.put(if catches { alone::<Discard> } else { alone::<Otherwise> }, &[], []);
            }
            I::Uncatch(level) => self.put(alone::<Uncatch>, &[level], []),
            I::Cut { to, ref live } => {
                let (choose, level): (Choose, _) = match to {
                    CutTo::Entry => (ending::<Cut<TO_ENTRY>>, 0),
                    CutTo::Level(level) => (ending::<Cut<TO_LEVEL>>, level),
                    CutTo::Below(level) => (ending::<Cut<BELOW_LEVEL>>, level),
                };
                self.put(choose, &[level], [Extra::Live(live.clone())]);
            }
            I::SoftCut(level) => self.put(alone::<SoftCut>, &[level], []),
        }
    }

    fn compound(&mut self, subject: Slot, functor: Functor, fields: &[Field], choose: impl Fn(u8) -> Choose) {
        let values = fields
            .iter()
            .rev()
            .fold(0, |bits: u8, field| bits << 1 | u8::from(matches!(field, Field::Value(_))));
        let fields = fields.iter().map(|&field| match field {
            Field::Fresh(to) => to + FRESH,
            Field::Value(from) => from,
        });
        let operands: Vec<Slot> = [subject, functor.arity as Slot].into_iter().chain(fields).collect();
        self.put(choose(values), &operands, [Extra::Bits(Cell::header(functor).0)]);
    }

    fn switch(&mut self, subject: Slot, targets: [Label; 3], cases: &[(Cell, Label)]) {
        let choose = pick!(cases.len(), N in [0 1 2 3 4] => alone::<Switch<N>>, else alone::<Switch<ANY>>);
        let mut table = cases.to_vec();
        if cases.len() > 4 {
            table = vec![(Cell(0), targets[2]); (2 * cases.len()).next_power_of_two()];
            let mask = table.len() - 1;
            for &(key, target) in cases {
                let free =
                    (home_of(key, mask)..).map(|place| place & mask).find(|&place| table[place].0 == Cell(0));
                table[free.expect("half of the table is empty")] = (key, target);
            }
        }
        let cases = table.iter().flat_map(|&(key, target)| [Extra::Bits(key.0), Extra::To(target)]);
        self.put(
            choose,
            &[subject, table.len() as Slot - 1],
            targets.map(Extra::To).into_iter().chain(cases),
        );
    }

    fn place(&mut self, label: Label) {
        self.labels[label.0 as usize] = self.words.len();
    }

    fn put(&mut self, choose: Choose, operands: &[Slot], extras: impl IntoIterator<Item = Extra>) {
        self.put_as(Follower::Other, choose, operands, extras);
    }

    fn put_as(
        &mut self,
        follower: Follower,
        choose: Choose,
        operands: &[Slot],
        extras: impl IntoIterator<Item = Extra>,
    ) {
        let at = self.words.len();
        let mut patches =
            vec![Patch { at, armed: alone::<Spring>(follower), sprung: choose(Follower::Other) }];
        if let Some((before, choose)) = self.previous.replace((at, choose)) {
            let joined = choose(follower);
            match self.traps.last_mut().filter(|trap| trap.patches[0].at == before) {
                Some(trap) => trap.patches[0].sprung = joined,
                None => {
                    self.words[before] = Word { handler: joined };
                    patches.push(Patch { at: before, armed: choose(Follower::Other), sprung: joined });
                }
            }
        }
        self.traps.extend(self.firing.take().map(|rule| Trap { rule, patches }));
        self.words.push(Word { handler: choose(Follower::Other) });
        self.pack(operands);
        self.data(extras);
    }

    fn pack(&mut self, slots: &[Slot]) {
        let pack =
            |four: &[Slot]| four.iter().rev().fold(0, |bits, &slot| bits << 16 | u64::from(slot as u16));
        self.words.extend(slots.chunks(4).map(|four| Word { bits: pack(four) }));
    }

    fn data(&mut self, extras: impl IntoIterator<Item = Extra>) {
        for extra in extras {
            let at = self.words.len();
            self.words.push(Word { bits: if let Extra::Bits(bits) = extra { bits } else { 0 } });
            match extra {
                Extra::Bits(_) => {}
                Extra::To(label) => self.jumps.push((at, label)),
                Extra::Live(live) => self.lists.push((at, live)),
            }
        }
    }

    fn finish(mut self) -> Code {
        let mut links: Vec<_> =
            self.jumps.iter().map(|&(at, label)| (at, self.labels[label.0 as usize])).collect();
        for (at, live) in std::mem::take(&mut self.lists) {
            links.push((at, self.words.len()));
            self.pack(&[&[live.places.len() as Slot, live.framed.into()], &live.places[..]].concat());
        }
        let words: Box<[_]> = self.words.into_iter().map(std::cell::Cell::new).collect();
        for (at, target) in links {
            words[at].set(Word { address: words.as_ptr().wrapping_add(target).cast() });
        }
        Code { words, records: self.records, traps: self.traps }
    }
}
