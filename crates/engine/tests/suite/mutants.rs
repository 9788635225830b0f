//! A damaged template of `format/3` writes something, or raises an error.

use cells_engine::Event;
use cells_syntax::Term;

use crate::mutate::{self, each_case};
use crate::support::{load, output};

const TEMPLATES: &[(&str, &str)] = &[
    ("~w and ~q, ~a~n~p~i~~", "[f(X), 'A b', é, [1|X], skipped]"),
    ("~d ~2d ~D ~2D ~8r ~16R ~I", "[-5, 5, 1234567, -12345678901234567890123, 64, 255, 1000000]"),
    ("~2f ~0f ~e ~3e ~g ~30f", "[1r3, 2.5, 1.0e308, 100000000000000000000, 5.0e-324, -7]"),
    ("~`-t~w~20|~t~w~t~10+~*c~N~+", "[left, '日本', 3, 0'é]"),
    ("~s ~c~3c ~k ~W ~@ ~*|", "[`ab`, 65, 66, [a], f(_), [quoted(true), max_depth(2)], write(x), 40]"),
];

#[test]
fn a_damaged_template_is_an_error_at_worst() {
    let (mut engine, templates) = (load(""), Vec::from_iter(TEMPLATES.iter().map(|it| it.0)));
    let goal = |rng: &mut fastrand::Rng| {
        let (own, arguments) = TEMPLATES[rng.usize(..TEMPLATES.len())];
        let samples = if rng.u8(..4) == 0 { &templates[..] } else { &[own] };
        format!("format(atom(_), {}, {arguments})", Term::string(&mutate::text(rng, samples)))
    };
    each_case(3000, goal, |goal| match output(&mut engine, goal, 20_000) {
        Ok(written) => written.is_empty(),
        Err(Event::Error(_) | Event::Limit(_)) => false,
        Err(other) => panic!("{other:?}"),
    });
}
