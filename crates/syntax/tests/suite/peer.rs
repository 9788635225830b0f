//! The same generated terms and texts, given to this crate and to SWI-Prolog.

use std::io::Write;
use std::process::{Command, Stdio};

use cells_syntax::{Syntax, Term, WriteOptions, compare};
use fastrand::Rng;

use crate::generate;

const CANONICAL: WriteOptions<'_> = WriteOptions { ignore_ops: true, ..WriteOptions::QUOTED };

/// The line that `goal` prints for each input `In`. None where SWI-Prolog is not installed.
fn ask_swipl(goal: &str, inputs: &[Term]) -> Option<Vec<String>> {
    let main = format!(
        "maplist(call, {}), set_stream(user_input, encoding(utf8)), set_stream(user_output, encoding(utf8)), \
         prompt(_, ''), repeat, read(In), (In == end_of_file -> halt ; ({goal}), nl, fail)",
        generate::OPERATORS
    );
    let Ok(mut swipl) =
        Command::new("swipl").args(["-q", "-g", &main]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()
    else {
        assert!(std::env::var_os("CELLS_TEST_REQUIRE_ALL").is_none(), "swipl is required");
        println!("skipped: swipl is not installed");
        return None;
    };
    let text: String =
        inputs.iter().map(|term| Syntax::default().write(term.as_ref(), &CANONICAL) + " .\n").collect();
    let mut input = swipl.stdin.take().expect("a pipe");
    std::thread::spawn(move || input.write_all(text.as_bytes()));
    let output = swipl.wait_with_output().expect("swipl ends").stdout;
    let lines: Vec<String> = String::from_utf8(output).expect("UTF-8").lines().map(String::from).collect();
    assert_eq!(lines.len(), inputs.len());
    Some(lines)
}

/// Checks each of SWI-Prolog's lines, and shows the shortest inputs on which it differs from ours.
fn agree(goal: &str, inputs: &[Term], ours: impl Fn(&Term, &str) -> String) {
    let Some(lines) = ask_swipl(goal, inputs) else { return };
    let mut differences: Vec<String> = (inputs.iter().zip(lines))
        .filter_map(|(input, theirs)| {
            let ours = ours(input, &theirs);
            let input = Syntax::default().write(input.as_ref(), &CANONICAL);
            (ours != theirs).then(|| format!("{input}\n  ours:   {ours}\n  theirs: {theirs}"))
        })
        .collect();
    differences.sort_by_key(String::len);
    differences.dedup();
    assert!(
        differences.is_empty(),
        "{} differ:\n{}",
        differences.len(),
        differences[..differences.len().min(25)].join("\n")
    );
}

fn terms(seed: u64) -> Vec<Term> {
    let mut rng = Rng::with_seed(seed);
    (0..5000).map(|_| generate::term(&mut rng, false)).collect()
}

fn letters() -> Vec<Box<str>> {
    ('A'..='Z').map(|letter| letter.to_string().into()).collect()
}

#[test]
fn terms_are_written_as_swi_prolog_writes_them() {
    let syntax = generate::with_operators(Syntax::default());
    let options = WriteOptions { names: &letters(), ..WriteOptions::QUOTED };
    agree("numbervars(In, 0, _), writeq(In)", &terms(1), |term, theirs| {
        let ours = syntax.write(term.as_ref(), &options);
        // We write `-{}` as the standard does; there it would be a dict.
        if ours.replace(" {}", "{}") == theirs.replace(" {}", "{}") { theirs.into() } else { ours }
    });
}

#[test]
fn swi_prolog_reads_a_listing_as_the_term_that_was_listed() {
    let syntax = generate::with_operators(Syntax::default());
    let listed = |term: Term| {
        Term::compound("listed", [Term::string(&syntax.portray_clause(term.as_ref(), &[])), term])
    };
    let inputs: Vec<Term> = terms(2).into_iter().map(listed).collect();
    let goal = "In = listed(Text, T), (catch(term_string(Back, Text), _, fail), Back =@= T -> write(same) ; write(other))";
    agree(goal, &inputs, |_, _| "same".into());
}

#[test]
fn what_swi_prolog_reads_is_read_as_the_same_term() {
    let syntax = generate::with_operators(Syntax::default());
    let mut rng = Rng::with_seed(3);
    let texts: Vec<Term> = (0..40_000).map(|_| Term::string(&generate::text(&mut rng))).collect();
    let goal = "catch((term_string(T, In), numbervars(T, 0, _), \
        write_term(T, [quoted(true), ignore_ops(true), numbervars(true)])), _, write(error))";
    let options = WriteOptions { names: &letters(), ..CANONICAL };
    agree(goal, &texts, |text, theirs| {
        let cells_syntax::View::String(text) = text.view() else { unreachable!() };
        // We also read a prefix operator before a comma or a bar, as the atom that it must be.
        let lenient = [":-,", "-|", "+|", "#|"].iter().any(|pair| text.replace(' ', "").contains(pair));
        match syntax.read_first(text) {
            _ if text.contains("{}") => theirs.into(),
            Ok(_) if lenient && theirs == "error" => theirs.into(),
            Ok(parsed) => syntax.write(parsed.term.as_ref(), &options).replace("'$dot'", "'.'"),
            Err(error) if &*error.code == "dict" => theirs.into(),
            Err(_) => "error".into(),
        }
    });
}

#[test]
fn terms_are_ordered_as_swi_prolog_orders_them() {
    let ground: Vec<Term> = terms(4).into_iter().filter(|term| term.as_ref().is_ground()).collect();
    let pairs: Vec<Term> = ground.windows(2).map(|pair| Term::compound("pair", pair)).collect();
    agree("In = pair(A, B), compare(Order, A, B), write(Order)", &pairs, |pair, _| {
        let [left, right] = pair.as_ref().matches("pair").expect("a pair");
        ["<", "=", ">"][(compare(left, right) as i8 + 1) as usize].into()
    });
}

#[test]
fn characters_are_quoted_as_swi_prolog_quotes_them() {
    // Blocks whose characters are older than either side's Unicode tables.
    let characters = ('\0'..'\u{530}')
        .chain('\u{2000}'..'\u{208f}')
        .chain('\u{2100}'..'\u{2400}')
        .chain('\u{3000}'..'\u{3100}');
    // SWI-Prolog lets these few stand both in words and among symbols.
    let characters = characters.filter(|&c| !"\u{ad}\u{387}‿⁀⁔℘℮゛゜".contains(c));
    let codes: Vec<Term> = characters.map(|c| Term::int(u32::from(c).into())).collect();
    let goal = "maplist(atom_codes, Atoms, [[In], [0'a, In], [0'+, In]]), writeq(Atoms)";
    agree(goal, &codes, |code, _| {
        let c = code.as_ref().as_int().and_then(|code| char::from_u32(code as u32)).expect("a character");
        Term::list(["", "a", "+"].map(|start| Term::atom(&format!("{start}{c}")))).to_string()
    });
}
