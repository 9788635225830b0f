//! Calling goals that are made at run time, exceptions, counting, and what a proof asks of its host.

use cells_syntax::is_known_library;

use super::{Builtin, builtins, done};
use crate::atoms::Atom;
use crate::compile::{Body, MAX_ARITY, check_body, control_parts};
use crate::database::Scope;
use crate::dispatch::Ip;
use crate::host::{Event, Setting};
use crate::machine::{Cell, Machine, Outcome, Stop};

pub const BUILTINS: &[Builtin] = builtins![
    "call" / 1 called => |machine, args| call(machine, &args),
    "call" / 2 called => |machine, args| call(machine, &args),
    "call" / 3 called => |machine, args| call(machine, &args),
    "call" / 4 called => |machine, args| call(machine, &args),
    "call" / 5 called => |machine, args| call(machine, &args),
    "call" / 6 called => |machine, args| call(machine, &args),
    "call" / 7 called => |machine, args| call(machine, &args),
    "call" / 8 called => |machine, args| call(machine, &args),
    ":" / 2 called => |machine, [module, goal]| Err(machine.delegate("$qualified", &[module, goal])),
    "$untabled" / 1 called => untabled,
    "between" / 3 called => between,
    "$body" / 2 => |machine, [goal, body]| machine.body_of(goal).map(|checked| machine.unify(body, checked)),
    "$local" / 1 => |machine, [module]| Ok(machine.is_local(module)),
    "throw" / 1 => |machine, [ball]| Err(if ball.is_var() { machine.instantiation_error() } else { Stop::Throw(ball) }),
    "halt" / 1 => halt,
    "get_time" / 1 => get_time,
    "$ask" / 2 => ask,
    "$detour" / 1 => |machine, [target]| done(machine.detour.replace(Ip::from_opaque(target))),
    "$arm_cleanup" / 1 => |machine, [goal]| {
        machine.arm_cleanup(goal);
        Ok(true)
    },
    "$disarm_cleanup" / 0 => |machine, []| done(machine.disarm_cleanup()),
];

/// Calls the first argument with the others added. Only what the builtin table lists is the library's to give.
#[inline(always)]
fn call(machine: &mut Machine, args: &[Cell]) -> Outcome {
    let (closure, extra) = (args[0], &args[1..]);
    let Some(functor) = closure.functor() else { return Err(machine.expected("callable", closure)) };
    if let (Some([module, closure]), [_, ..]) = (closure.matches(Atom::COLON), extra) {
        let Some(name) = closure.functor().map(|functor| functor.name) else {
            return Err(machine.expected("callable", closure));
        };
        let goal = match name {
            Atom::COLON => machine.compound(Atom::CALL, &[&[closure], extra].concat()),
            _ => machine.compound(name, &closure.args().chain(extra.iter().copied()).collect::<Vec<_>>()),
        };
        return Err(machine.delegate("$qualified", &[module, goal]));
    }
    let arity = functor.arity + extra.len() as u32;
    if arity > MAX_ARITY {
        return Err(machine.representation_error("max_procedure_arity"));
    }
    for (index, argument) in closure.args().chain(extra.iter().copied()).enumerate() {
        machine.set_register(index, argument);
    }
    let id = machine.predicate(Scope::Program, functor.name.of(arity));
    if functor.name != Atom::COLON {
        machine.recent_doors.note(functor.name.of(arity), &machine.database[id].door);
    }
    machine.go_to(machine.database[id].door.target(), arity)
}

/// Runs the clauses of a predicate of the program, whether or not it has a table.
fn untabled(machine: &mut Machine, [goal]: [Cell; 1]) -> Outcome {
    let Some(functor) = goal.functor() else { return Err(machine.expected("callable", goal)) };
    let id = machine.predicate(Scope::Program, functor);
    let clauses = machine.clauses_of(id)?;
    machine.load_arguments(goal);
    machine.go_to(clauses, functor.arity)
}

fn between(machine: &mut Machine, [low, high, value]: [Cell; 3]) -> Outcome {
    let endless = high.as_atom().is_some_and(|name| matches!(machine.atoms.text(name), "inf" | "infinite"));
    let first = machine.expect_integer(low)?;
    let last = if endless { i64::MAX >> 3 } else { machine.expect_integer(high)? };
    if !value.is_var() {
        machine.expect_integer(value)?;
        return Ok(machine.compare(low, value).is_le() && (endless || machine.compare(value, high).is_le()));
    }
    if low.as_int().is_none() || high.as_int().is_none() && !endless {
        return Err(machine.delegate("$between", &[low, high, value]));
    }
    if first < last {
        machine.push_count(Cell::int(first + 1), Cell::int(last), value);
    }
    Ok(first <= last && machine.unify(value, low))
}

fn halt(machine: &mut Machine, [status]: [Cell; 1]) -> Outcome {
    let status = machine.expect_integer(status)?;
    Err(machine.suspend(Event::Halt(status.clamp(i32::MIN.into(), i32::MAX.into()) as i32)))
}

fn get_time(machine: &mut Machine, [seconds]: [Cell; 1]) -> Outcome {
    if machine.setting == Setting::Plain {
        let question = machine.atom("time");
        return ask(machine, [question, seconds]);
    }
    let now = machine.float(machine.arithmetic.time as f64 / 1e6);
    Ok(machine.unify(seconds, now))
}

fn ask(machine: &mut Machine, [question, answer]: [Cell; 2]) -> Outcome {
    let reply = machine.ask(question)?;
    let reply = machine.import(reply.as_ref())?;
    Ok(machine.unify(answer, reply))
}

impl Machine {
    /// Whether `Module:Goal` is just Goal.
    pub fn is_local(&self, module: Cell) -> bool {
        module
            .as_atom()
            .map(|name| self.atoms.text(name))
            .is_some_and(|name| name == "user" || is_known_library(name))
    }

    /// A term as a body, with `call/1` around the variables that stand for goals.
    pub fn body_of(&mut self, term: Cell) -> Result<Cell, Stop> {
        match check_body(self, term) {
            Body::Valid => return Ok(term),
            Body::Invalid => return Err(self.type_error("callable", term)),
            Body::WithVariables => {}
        }
        let (mut work, mut done) = (vec![Ok(term)], Vec::new());
        while let Some(item) = work.pop() {
            let goal = match item.map(|goal| (goal, goal.functor().zip(control_parts(goal)))) {
                Ok((_, Some((functor, [first, second])))) => {
                    work.extend([Err(functor.name), Ok(second), Ok(first)]);
                    continue;
                }
                Ok((goal, None)) if goal.is_var() => self.compound(Atom::CALL, &[goal]),
                Ok((goal, None)) => goal,
                Err(name) => {
                    let parts = done.split_off(done.len() - 2);
                    self.compound(name, &parts)
                }
            };
            done.push(goal);
        }
        Ok(done[0])
    }
}
