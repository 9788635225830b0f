//! Generated calls to the text builtins, which must answer as they do in SWI-Prolog.

use fastrand::Rng;

use crate::support::{Home, Outcome, has_swipl};

/// Prints the first answers of each case, or the kind of its error.
const DRIVER: &str = "
main :- forall(case(Goal), (catch(findall(Goal, limit(30, Goal), Answers), error(Error, _), functor(Error, Answers, _)),
                            \\+ \\+ (numbervars(Goal-Answers, 0, _), writeq(Goal), write(' gives '), writeq(Answers), nl))).
";

fn pick<'a>(rng: &mut Rng, choices: &'a str) -> &'a str {
    let choices: Vec<&str> = choices.split(' ').collect();
    choices[rng.usize(..choices.len())]
}

/// Fills each `<kind>` of a pattern with a value of that kind.
fn fill(rng: &mut Rng, pattern: &str) -> String {
    let mut part = |(index, part): (usize, &str)| {
        match part {
        _ if index % 2 == 0 => part.into(),
        "text" | "text?" => {
            let letters: String = (0..rng.usize(..5)).map(|_| pick(rng, "a a b B é 日 , \\s \\s 1 -")).collect();
            match rng.u8(..8) {
                0..3 if part == "text?" => "_".into(),
                3 => pick(rng, "1 11 -1 1.5").into(),
                4 | 5 => format!("\"{letters}\""),
                _ => format!("'{letters}'"),
            }
        }
        "set" => pick(rng, r#""" "," "\s" ",\s" "aé" "\sa""#).into(),
        "mark" => pick(rng, "',' a é '\\s' aa").into(),
        "index?" => pick(rng, "_ _ _ 0 1 2 3").into(),
        "numeral" => (0..rng.usize(1..5)).map(|_| pick(rng, "0 1 1 7 7 - + . e x _ r ''")).collect(),
        "integer" => pick(rng, "0 7 -5 42 1234567 -1000 100000000000000000000").into(),
        "number" => pick(rng, "0 -7 2.5 0.125 -0.001 1.0e10 123456.789 1.0e-7 2r3 99.996 1.0e21").into(),
        "count" => pick(rng, "0 1 2 3 4 7 12 17").into(),
        "cell" => (0..rng.usize(..5)).map(|_| pick(rng, "a bc é ~t ~t ~`-t")).collect(),
        "character" => pick(rng, "a z 'A' é 'É' '1' '_' '\\s' '\\n' '\\t' '(' '.' + 日 '€' 0'a").into(),
        "class" => pick(
            rng,
            "alpha alnum csym csymf digit digit(_) xdigit(_) space white upper lower upper(_) lower(_) punct graph \
             print cntrl ascii end_of_line to_lower(_) to_upper(_) paren(_) prolog_symbol prolog_var_start",
        )
        .into(),
        _ => pick(rng, "'A' \"s\" [a,'B'|c] -(1) 1-2 f(a:b,-) {x,y} '$VAR'(1) (a:-b,c) [[1,2,3],f(g(h))]").into(),
    }
    };
    pattern.split(['<', '>']).enumerate().map(&mut part).collect()
}

fn agrees_with_swi_prolog(seed: u64, patterns: &[&str]) {
    if !has_swipl() {
        return;
    }
    let mut rng = Rng::with_seed(seed);
    let goals = patterns.iter().cycle().take(patterns.len() * 150).map(|pattern| fill(&mut rng, pattern));
    let program: String = goals.map(|goal| format!("case({goal}).\n")).collect();
    let home = Home::new();
    let file = home.file("cases.pl", format!(":- encoding(utf8).\n{DRIVER}{program}"));
    let ours = home.ok(&["run", file, "-g", "main"]);
    let mut swipl = home.command("swipl");
    let theirs =
        Outcome::of(swipl.env("LC_ALL", "C.UTF-8").args(["-q", "-g", "main", "-t", "halt", file]), "").stdout;
    assert_eq!([ours.lines().count(), theirs.lines().count()], [patterns.len() * 150; 2]);
    let differences = ours.lines().zip(theirs.lines()).filter(|(ours, theirs)| ours != theirs);
    let report: String =
        differences.take(20).map(|(ours, theirs)| format!("ours:   {ours}\ntheirs: {theirs}\n")).collect();
    assert!(report.is_empty(), "\n{report}");
}

#[test]
fn texts_are_joined_and_split_as_in_swi_prolog() {
    agrees_with_swi_prolog(
        1,
        &[
            "atom_concat(<text?>, <text?>, <text?>)",
            "string_concat(<text?>, <text?>, <text?>)",
            "sub_atom(<text>, <index?>, <index?>, <index?>, _)",
            "sub_atom(<text>, <index?>, _, <index?>, <mark>)",
            "sub_string(<text>, <index?>, <index?>, <index?>, <text?>)",
            "atomic_list_concat([<text>, <text?>], <mark>, <text?>)",
            "atomic_list_concat(_, <mark>, <text>)",
            "split_string(<text>, <set>, <set>, _)",
            "(atom_concat(<text>, <text>, A), split_string(A, <set>, <set>, _))",
            "normalize_space(string(_), <text>)",
            "string_code(<index?>, <text>, _)",
        ],
    );
}

#[test]
fn texts_are_converted_as_in_swi_prolog() {
    agrees_with_swi_prolog(
        2,
        &[
            "atom_length(<text?>, <index?>)",
            "(atom_chars(<text>, L), atom_chars(_, L), string_chars(_, L))",
            "(string_codes(<text>, L), atom_codes(_, L), name(_, L))",
            "atom_string(<text?>, <text?>)",
            "upcase_atom(<text>, _)",
            "string_lower(<text>, _)",
            "atom_number('<numeral>', _)",
            "number_codes(_, \"<numeral>\")",
            "char_type(<character>, <class>)",
            "code_type(<character>, <class>)",
            "(term_to_atom(<term>, A), term_string(_, A))",
        ],
    );
}

#[test]
fn formats_give_what_swi_prolog_gives() {
    agrees_with_swi_prolog(
        3,
        &[
            "format(atom(_), '~<count>d ~<count>D', [<integer>, <integer>])",
            "format(atom(_), '~<count>f', [<number>])",
            "format(atom(_), '~<count>e ~g', [<number>, <number>])",
            "format(atom(_), '~<count>r ~I', [<integer>, <integer>])",
            "format(atom(_), '<cell>~<count>|<cell>~<count>+<cell>~+~n<cell>~<count>|', [])",
            "format(string(_), '~w ~q ~k ~a', [<term>, <term>, <term>, <text>])",
            "format(codes(_), '~W', [<term>, [quoted(true), max_depth(<count>), spacing(next_argument)]])",
            "with_output_to(string(_), (write(<text>), format('~t~w~1<count>|~N', <term>), print(<term>)))",
        ],
    );
}
