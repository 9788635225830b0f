//! On random Datalog, set-at-a-time tables, general tables, a cell's own tables and SWI-Prolog all agree.

use cells_engine::Setting;
use fastrand::Rng;

use crate::support::{load, load_as, output, swipl_output};

const PROGRAMS: u64 = 100;
const CONSTANTS: [&str; 6] = ["a", "b", "7", "2.5", "f(a)", "4000000000"];
const VARIABLES: [&str; 4] = ["X", "Y", "Z", "W"];
/// Pairs of predicates may call each other, and negate those before them.
const DERIVED: usize = 4;

#[derive(Default)]
struct Generated {
    tables: String,
    facts: String,
    rules: Vec<String>,
    /// Those of the cheapest-path predicate, which needs its table.
    moded_rules: Vec<String>,
    queries: Vec<String>,
    moded_queries: Vec<String>,
}

struct Writer {
    random: Rng,
    seed: u64,
    arities: Vec<usize>,
}

impl Writer {
    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.random.usize(..choices.len())]
    }

    fn args(&mut self, count: usize, variables: &[&'static str], constants_in_ten: u8) -> String {
        let arg = |_| {
            let is_constant = variables.is_empty() || self.random.u8(..10) < constants_in_ten;
            self.pick(if is_constant { &CONSTANTS } else { variables })
        };
        (0..count).map(arg).collect::<Vec<_>>().join(", ")
    }

    /// A goal on stored facts, or on one of the first `derived` predicates.
    fn goal(&mut self, derived: usize, variables: &[&'static str]) -> String {
        let seed = self.seed;
        match self.random.usize(..2 * derived + 1).checked_sub(derived + 1) {
            Some(index) => {
                format!("p{seed}_{index}({})", self.args(self.arities[index], variables, 1))
            }
            None => format!("{}{seed}({})", self.pick(&["e", "g"]), self.args(2, variables, 1)),
        }
    }

    fn rule(&mut self, index: usize) -> String {
        let seed = self.seed;
        let lower = index / 2 * 2;
        let mut body: Vec<String> =
            (0..self.random.usize(1..=3)).map(|_| self.goal(lower + 2, &VARIABLES)).collect();
        let bound: Vec<_> =
            VARIABLES.into_iter().filter(|variable| body.concat().contains(variable)).collect();
        let [left, right] = [0, 1].map(|constants| self.args(1, &bound, 3 * constants));
        let with_own = [&bound[..], &["Own"]].concat();
        body.extend(match self.random.u8(..8) {
            0 => Some(format!("{left} {} {right}", self.pick(&["\\==", "@<", "=", "\\=", "@>="]))),
            1 => Some(format!("\\+ {}", self.goal(lower, &with_own))),
            2 => Some(format!("\\+ ({}, \\+ {})", self.goal(lower, &with_own), self.goal(lower, &bound))),
            3 => Some(format!("({} ; {})", self.goal(lower + 2, &bound), self.goal(lower, &bound))),
            _ => None,
        });
        format!("p{seed}_{index}({}) :- {}", self.args(self.arities[index], &bound, 1), body.join(", "))
    }
}

fn generate(seed: u64) -> Generated {
    let mut random = Rng::with_seed(seed);
    let arities = (0..DERIVED).map(|index| if index == 0 { 2 } else { random.usize(1..=3) }).collect();
    let (mut writer, mut program) = (Writer { random, seed, arities }, Generated::default());
    for name in ["e", "g", "w"] {
        for _ in 0..writer.random.usize(3..12) {
            let cost = if name == "w" { writer.pick(&[", 1", ", 2", ", 5", ", 900000000"]) } else { "" };
            program.facts += &format!("{name}{seed}({}{cost}).\n", writer.args(2, &[], 0));
        }
    }
    // Closures are rare by chance, and have plans of their own.
    let step = writer.pick(&["e#(X, Z), p#_0(Z, Y)", "p#_0(X, Z), e#(Z, Y)", "p#_0(X, Z), p#_0(Z, Y)"]);
    program.rules.extend(
        [step, "g#(X, Y)"].map(|body| format!("p#_0(X, Y) :- {body}").replace('#', &seed.to_string())),
    );
    for index in 0..DERIVED {
        let arity = writer.arities[index];
        program.tables += &format!(":- table p{seed}_{index}/{arity}.\n");
        let count = if index == 0 { writer.random.usize(..2) } else { writer.random.usize(1..=3) };
        program.rules.extend((0..count).map(|_| writer.rule(index)));
        program.queries.extend(
            [0, 3, 5, 5, 5, 9].map(|n| format!("p{seed}_{index}({})", writer.args(arity, &VARIABLES, n))),
        );
    }
    let step =
        writer.pick(&["w#(X, Z, A), c#(Z, B, Y)", "c#(X, A, Z), w#(Z, Y, B)", "c#(X, A, Z), c#(Z, B, Y)"]);
    let bodies = ["w#(X, Y, C), \\+ p#_0(X, Y)".into(), format!("{step}, C is A + B")];
    program
        .moded_rules
        .extend(bodies.map(|body| format!("c#(X, C, Y) :- {body}").replace('#', &seed.to_string())));
    program.tables += &format!(":- table c{seed}(_, min, _).\n");
    let query = |n| format!("c{seed}({}, C, {})", writer.args(1, &["X"], n), writer.args(1, &["Y"], n));
    program.moded_queries.extend([0, 5, 5, 5].map(query));
    writer.random.shuffle(&mut program.queries);
    program
}

impl Generated {
    /// The tabled program, with `end` after each rule's goals.
    fn text(&self, end: &str) -> String {
        let rules = self.rules.iter().chain(&self.moded_rules).map(|rule| format!("{rule}{end}.\n"));
        [self.tables.clone(), self.facts.clone()].into_iter().chain(rules).collect()
    }
}

/// A goal that writes the answers of each query, after passing them through `arrange`.
fn show<'a>(queries: impl Iterator<Item = &'a String>, arrange: &str) -> String {
    let queries = queries.map(String::as_str).collect::<Vec<_>>().join(", ");
    format!("forall(member(Q, [{queries}]), (findall(Q, Q, Found), {arrange}(Found, L), writeq(L), nl))")
}

fn tabled(program: &Generated, end: &str) -> String {
    let goal = show(program.queries.iter().chain(&program.moded_queries), "=");
    output(&mut load(&program.text(end)), &goal, 100_000_000).expect("the queries end")
}

#[test]
fn set_at_a_time_and_general_tables_agree() {
    for program in (0..PROGRAMS).map(generate) {
        // A test of instantiation is not Datalog, so it sends a rule to general tabling.
        assert_eq!(tabled(&program, ""), tabled(&program, ", nonvar(a)"), "\n{}", program.text(""));
    }
}

#[test]
fn tables_give_swi_prologs_answers_in_the_standard_order() {
    let programs: Vec<Generated> = (0..PROGRAMS).map(generate).collect();
    let clause = |program: &Generated| {
        let goal = show(program.queries.iter().chain(&program.moded_queries), "msort");
        format!("{}show :- {goal}, write(';').\n", program.text(""))
    };
    let Some(peer) = swipl_output(&programs.iter().map(clause).collect::<String>(), "forall(show, true)")
    else {
        return;
    };
    assert_eq!(peer.matches(';').count(), programs.len());
    for (program, expected) in programs.iter().zip(peer.split(';')) {
        assert_eq!(tabled(program, ""), expected, "\n{}", program.text(""));
    }
}

#[test]
fn a_cell_finds_the_same_answers_with_no_table_declared() {
    for program in (0..PROGRAMS).map(generate) {
        let text = format!("{}{}.", program.facts, program.rules.join(".\n"));
        let (mut cell, mut declared) = (load_as(Setting::Cell, &text), load(&program.text("")));
        for query in &program.queries {
            let goal = show([query].into_iter(), "sort");
            let [found, expected] = [&mut cell, &mut declared]
                .map(|engine| output(engine, &goal, 100_000_000).expect("the query ends"));
            assert_eq!(found, expected, "{query}\n{text}");
        }
    }
}
