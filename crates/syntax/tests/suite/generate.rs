//! Seeded terms and texts that crowd the corners of the syntax.

use cells_syntax::{Builder, IBig, RBig, Syntax, Term};
use fastrand::Rng;

pub const OPERATORS: &str = "[op(200,xf,^^), op(300,yf,twice), op(200,fy,not), op(700,xfx,'ships to'), \
    op(500,xfy,++), op(650,fx,#), op(650,xfx,#), op(200,yfx,@)]";

#[rustfmt::skip]
const NAMES: &[&str] = &[
    "a", "foo_Bar1", "é", "日本", "Éa", "A", "_x", "", " ", "a b", "it's", "\\", "a\nb\t\0\x7f", "∀", "😀", "\u{a0}",
    "/*", "%", "!", ";", ",", "|", "{}", "-", "-", "+", "*", "^", "**", "=", ":-", "->", "\\+", ":", "is", "mod",
    "dynamic", "$", "1", "e", "twice", "not", "ships to", "++", "#", "@", "^^", "f", "g",
];

pub fn with_operators(mut syntax: Syntax) -> Syntax {
    let operators = cells_syntax::parse(OPERATORS).expect("the operators parse");
    for operator in operators.as_ref().list_items().expect("a list") {
        let [priority, specifier, name] = operator.matches("op").expect("op/3");
        syntax.op(priority, specifier, name).expect("a valid operator");
    }
    syntax
}

pub fn term(rng: &mut Rng, iso: bool) -> Term {
    Term::build(|out| node(rng, out, 4, iso)).as_ref().renumbered()
}

fn node(rng: &mut Rng, out: &mut Builder, depth: u32, iso: bool) {
    let name = NAMES[rng.usize(..NAMES.len())];
    let arity = match rng.u32(..if depth == 0 { 10 } else { 26 }) {
        0 => return out.var(rng.u32(..3)),
        1 | 2 => return out.int(rng.i64(-2..3)),
        3 => return out.float([0.0, -0.0, 1.5, -2e-7, 1e15, 1e22, rng.f64() * 1e6][rng.usize(..7)]),
        4 if iso || rng.bool() => return out.big(&(IBig::from(rng.i64(..)) * IBig::from(rng.u8(..)))),
        4 => return out.rational(&RBig::from_parts(rng.i8(..).into(), 3_u8.into())),
        5 if !iso && rng.bool() => return out.string(name),
        5 => return out.nil(),
        6..10 => return out.atom(name),
        10 | 11 => {
            out.cons();
            (0..2).for_each(|_| node(rng, out, depth - 1, iso));
            return;
        }
        12 => 3,
        13..18 => 1,
        _ => 2,
    };
    out.compound(name, arity);
    (0..arity).for_each(|_| node(rng, out, depth - 1, iso));
}

/// A few tokens in any order: most such texts are wrong, and some are right by a hair.
pub fn text(rng: &mut Rng) -> String {
    #[rustfmt::skip]
    const TOKENS: &[&str] = &[
        "a", "b", "X", "1", "2.5", "0'a", "0x1f", "1r2", "1e3", "\"s\"", "'q r'", "'-'", "f(", "(", ")", ")", "[", "]",
        "{", "}", ",", "|", "-", "-", "+", "*", "^", "=", ":-", "\\+", ";", "mod", "twice", "++", "#", "@", " ", " ", " ",
    ];
    (0..rng.usize(1..8)).map(|_| TOKENS[rng.usize(..TOKENS.len())]).collect()
}
