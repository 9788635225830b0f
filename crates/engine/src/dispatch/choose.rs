//! Choosing an instruction's handler, which may also run the instruction that follows.

use super::arithmetic::{Apply, Arithmetic, Compare};
use super::calls::{Call, Execute, Proceed};
use super::terms::{Fresh, Unify};
use super::{Dispatch, Handler, Op, Orders, handler};
use crate::number::Function;

/// The instructions that can be run by the handler of the one before.
#[derive(Clone, Copy)]
pub enum Follower {
    Other,
    Proceed(bool),
    Execute(usize, bool),
    Call(usize),
    Compare(Orders),
    Unify,
    Fresh,
}

/// Gives an instruction's handler, for what follows it.
pub type Choose = fn(Follower) -> Handler;

pub fn alone<O: Op>(_: Follower) -> Handler {
    handler::<O, Dispatch>
}

/// For what often comes just before the end of a clause.
pub fn ending<O: Op>(follower: Follower) -> Handler {
    match follower {
        Follower::Proceed(false) => handler::<O, Proceed<false>>,
        Follower::Proceed(true) => handler::<O, Proceed<true>>,
        Follower::Execute(0, false) => handler::<O, Execute<0, false>>,
        Follower::Execute(1, false) => handler::<O, Execute<1, false>>,
        Follower::Execute(2, false) => handler::<O, Execute<2, false>>,
        _ => handler::<O, Dispatch>,
    }
}

/// For additions and subtractions, whose results are mostly compared, returned or passed on.
pub fn computing<O: Op>(follower: Follower) -> Handler {
    match follower {
        Follower::Compare(Orders::EQUAL) => handler::<O, Compare<2>>,
        Follower::Compare(Orders::UNEQUAL) => handler::<O, Compare<5>>,
        Follower::Compare(Orders::GREATER) => handler::<O, Compare<4>>,
        Follower::Compare(Orders::LESS) => handler::<O, Compare<1>>,
        Follower::Fresh => handler::<O, Fresh>,
        Follower::Unify => handler::<O, Unify>,
        _ => ending::<O>(follower),
    }
}

/// For what often comes just before a call.
pub fn calling<O: Op>(follower: Follower) -> Handler {
    match follower {
        Follower::Call(0) => handler::<O, Call<0>>,
        Follower::Call(1) => handler::<O, Call<1>>,
        Follower::Call(2) => handler::<O, Call<2>>,
        Follower::Call(3) => handler::<O, Call<3>>,
        _ => handler::<O, Dispatch>,
    }
}

/// Picks the instance of `$choice` whose constant `$n` equals `$value`.
macro_rules! pick {
    ($value:expr, $n:ident in [$($each:literal)*] => $choice:expr $(, else $otherwise:expr)?) => {
        match $value as usize {
            $($each => {
                const $n: usize = $each;
                $choice as Choose
            })*
            _ => pick!(@rest $($otherwise)?),
        }
    };
    (@rest) => { unreachable!("no handler takes that many") };
    (@rest $otherwise:expr) => { $otherwise as Choose };
}

/// Picks the handler of `Get` or `Put`.
macro_rules! shaped {
    ($op:ident, $functor:expr, $values:expr) => {
        match $functor.arity {
            _ if $functor == Functor::CONS => pick!($values, V in [0 1 2 3] => ending::<$op<Fields<2, { V as u8 }, true>>>),
            1 => pick!($values, V in [0 1] => alone::<$op<Fields<1, { V as u8 }, false>>>),
            2 => pick!($values, V in [0 1 2 3] => ending::<$op<Fields<2, { V as u8 }, false>>>),
            3 => pick!($values, V in [0 1 2 3 4 5 6 7] => alone::<$op<Fields<3, { V as u8 }, false>>>),
            4 => pick!($values, V in [0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] => alone::<$op<Fields<4, { V as u8 }, false>>>),
            5 => pick!($values, V in [0 31] => alone::<$op<Fields<5, { V as u8 }, false>>>, else alone::<$op<Fields<ANY, 0, false>>>),
            _ => alone::<$op<Fields<ANY, 0, false>>>,
        }
    };
}

/// Picks the handler of `Unpack` or `Match`.
macro_rules! unpacking {
    ($op:ident, $functor:expr) => {
        match $functor {
            Functor::CONS => computing::<$op<2, true>>,
            other => pick!(other.arity, N in [1 2 3 4 5] => alone::<$op<N, false>>, else alone::<$op<ANY, false>>),
        }
    };
}

pub(super) use {pick, shaped, unpacking};

pub fn evaluator(function: Function) -> Choose {
    macro_rules! among {
        ($($choose:ident: $($name:ident)*;)*) => {
            match function {
                $($(Function::$name => $choose::<Arithmetic<{ Function::$name as usize }>>,)*)*
                _ => alone::<Apply>,
            }
        };
    }
    among! {
        computing: Add Subtract;
        alone: Multiply Divide IntegerDivide Mod Rem Min Max And Or Xor ShiftLeft ShiftRight Negate Abs Sqrt Float;
    }
}
