//! The prover, on the programs in `tests/termination`.

use cells_syntax::parse;

use crate::load;

fn check(corpus: &str) {
    let mut wrong = Vec::new();
    for case in corpus.split("\n%% ").skip(1) {
        let (claims, text) = case.split_once('\n').unwrap();
        let (mut program, _) = load(text);
        for mut words in claims.split("; ").map(|claim| claim.split(' ')) {
            let claim = words.next().unwrap();
            for word in words {
                let call = parse(word).unwrap();
                let mode: Vec<bool> = call.as_ref().args().map(|arg| arg.as_atom() == Some("i")).collect();

                let (found, _) = program.terminates(&call.as_ref().indicator().unwrap(), &mode);

                if claim != "hard" && found.modes.is_empty() == (claim == "ends") {
                    wrong.push(format!("{word} {claim}, but: {}\n{text}", found.basis));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn list_programs_are_proved_and_their_looping_twins_are_not() {
    check(include_str!("../termination/lists.pl"));
}

#[test]
fn numeral_programs_are_proved_and_their_looping_twins_are_not() {
    check(include_str!("../termination/numerals.pl"));
}

#[test]
fn term_programs_are_proved_and_their_looping_twins_are_not() {
    check(include_str!("../termination/terms.pl"));
}

#[test]
fn practical_programs_are_proved_and_their_looping_twins_are_not() {
    check(include_str!("../termination/practical.pl"));
}
