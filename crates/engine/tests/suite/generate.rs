//! Random programs that end: a predicate calls only earlier ones, or itself on the tail of a list.
//!
//! They avoid what Prolog leaves open, such as the order of variables.

use fastrand::Rng;

const PREDICATES: usize = 5;

pub struct Generated {
    pub text: String,
    /// The goal that writes the outcome of every query, for `differential.pl` to help with.
    pub goal: String,
}

pub fn program(seed: u64) -> Generated {
    let mut writer = Writer {
        random: Rng::with_seed(seed),
        seed,
        arities: Vec::new(),
        variables: 0,
        catchers: "a f(B) error(_,_) _",
    };
    let mut text = format!(":- dynamic d{seed}/2.\n");
    let mut queries = Vec::new();
    for _ in 0..writer.size(12) {
        writer.variables = writer.random.usize(..3) / 2;
        text += &format!("d{seed}({}).\n", writer.terms(2));
    }
    for index in 0..PREDICATES {
        let arity = writer.random.usize(1..=4);
        text += &writer.predicate(&format!("p{seed}_{index}"), arity);
        writer.arities.push(arity);
        writer.variables = 4;
        queries.push(format!("p{seed}_{index}({})", ["A", "B", "C", "D"][..arity].join(", ")));
        queries.extend((0..4).map(|_| writer.call(index)));
    }
    // A query shows all its variables, and the context of an error is left open.
    writer.catchers = "a f(B)";
    queries.extend([writer.body(2), format!("d{seed}(A, B)")]);
    text.extend(queries.iter().map(|query| format!("q{seed}(({query})).\n")));
    Generated { text, goal: format!("show_queries(q{seed})") }
}

struct Writer {
    random: Rng,
    seed: u64,
    /// Of the predicates written so far.
    arities: Vec<usize>,
    /// How many variables the clause being written draws on.
    variables: usize,
    catchers: &'static str,
}

impl Writer {
    fn pick(&mut self, choices: &'static str) -> String {
        let choices: Vec<&str> = choices.split(' ').collect();
        choices[self.random.usize(..choices.len())].into()
    }

    /// Less than `usual`, or now and then enough for an index to be built.
    fn size(&mut self, usual: usize) -> usize {
        let bound = if self.random.usize(..8) == 0 { usual * 5 } else { usual };
        self.random.usize(..bound)
    }

    fn several(&mut self, count: usize, mut one: impl FnMut(&mut Self) -> String) -> String {
        (0..count).map(|_| one(self)).collect::<Vec<_>>().join(", ")
    }

    fn predicate(&mut self, name: &str, arity: usize) -> String {
        let mut text = String::new();
        if self.random.usize(..6) == 0 {
            text += &format!(":- dynamic {name}/{arity}.\n");
        }
        let neck = if text.is_empty() && self.random.usize(..10) == 0 { "=>" } else { ":-" };
        for _ in 0..=self.size(5) {
            self.variables = self.random.usize(2..=7);
            text += &match self.random.usize(..8) {
                0 | 1 if neck == ":-" => format!("{name}({}).\n", self.terms(arity)),
                2 if arity > 1 => {
                    let (head, body, next) = (self.terms(arity - 1), self.body(1), self.terms(arity - 1));
                    let after =
                        if self.random.bool() { String::new() } else { format!(", {}", self.simple()) };
                    format!("{name}([A|T], {head}) {neck} is_list(T), {body}, {name}(T, {next}){after}.\n")
                }
                _ => format!("{name}({}) {neck} {}.\n", self.terms(arity), self.body(2)),
            };
        }
        text
    }

    fn variable(&mut self) -> String {
        char::from(b'A' + self.random.usize(..self.variables.max(1)) as u8).into()
    }

    fn number(&mut self) -> String {
        match self.random.usize(..8) {
            0 => self.pick("1.0 2.5 -0.5 1r3 1152921504606846975 -1152921504606846976 18446744073709551616"),
            _ => self.pick("0 1 1 2 2 3 -1 7"),
        }
    }

    fn terms(&mut self, count: usize) -> String {
        self.several(count, |writer| writer.term(2))
    }

    fn term(&mut self, depth: usize) -> String {
        match self.random.usize(..if depth == 0 { 14 } else { 19 }) {
            0..=8 if self.variables > 0 => self.variable(),
            0..=4 | 9 | 10 => self.number(),
            5..=8 | 11 | 12 => self.pick("a a b c [] \"s\""),
            13 => "_".into(),
            14 => format!("f({})", self.term(depth - 1)),
            15 => format!("g({})", self.several(2, |writer| writer.term(depth - 1))),
            16 => format!("[{}|{}]", self.term(depth - 1), self.term(depth - 1)),
            _ => format!("[{}]", self.several(depth + 1, |writer| writer.term(0))),
        }
    }

    fn expression(&mut self, depth: usize) -> String {
        match self.random.usize(..if depth == 0 { 4 } else { 10 }) {
            0 | 1 => self.variable(),
            2 | 3 => self.number(),
            4 => format!("{}({})", self.pick("- abs sign truncate float \\"), self.expression(depth - 1)),
            5 => {
                format!("({} {} {})", self.expression(depth - 1), self.pick("<< >>"), self.pick("1 3 59 62"))
            }
            _ => {
                let function = self.pick("+ + + - - * * // mod rem div / min max /\\ \\/ xor");
                format!("{function}({})", self.several(2, |writer| writer.expression(depth - 1)))
            }
        }
    }

    /// A goal on expressions, mostly behind tests that its variables are numbers.
    fn arithmetic(&mut self) -> String {
        let (goal, inputs) = if self.random.bool() {
            let value = self.expression(2);
            (format!("{} is {value}", self.variable()), value)
        } else {
            let comparison = self.pick("< =< > >= =:= =\\=");
            let goal = format!("{} {comparison} {}", self.expression(1), self.expression(1));
            (goal.clone(), goal)
        };
        let careful = self.random.usize(..8) > 0;
        let inputs = inputs.chars().filter(|letter| careful && letter.is_ascii_uppercase());
        let guard = |input| match self.random.usize(..3) {
            0 => format!("number({input}), "),
            _ => format!("some_number({input}), "),
        };
        inputs.map(guard).collect::<String>() + &goal
    }

    fn call(&mut self, index: usize) -> String {
        let (seed, arity) = (self.seed, self.arities[index]);
        format!("p{seed}_{index}({})", self.terms(arity))
    }

    /// A goal that the compiler may turn into a loop.
    fn over_lists(&mut self) -> String {
        let (name, parameters, rest) = match self.random.usize(..4) {
            0 => ("maplist".into(), "A", String::new()),
            1 => ("maplist".into(), "A, B", format!(", {}", self.variable())),
            2 => ("foldl".into(), "A, B, C", format!(", 0, {}", self.variable())),
            _ => (self.pick("include exclude"), "A", format!(", {}", self.variable())),
        };
        let (seed, count) = (self.seed, parameters.split(',').count());
        let closure = match self.arities.iter().rposition(|&arity| arity == count + 1) {
            Some(index) if self.random.bool() => format!("p{seed}_{index}({})", self.term(1)),
            _ => format!("{}[{parameters}]>>({})", self.pick("{D}/ {}/ {B,E}/  "), self.body(0)),
        };
        format!("{name}({closure}, [{}]{rest})", self.several(2, |writer| writer.term(0)))
    }

    fn simple(&mut self) -> String {
        let (variable, seed) = (self.variable(), self.seed);
        match self.random.usize(..38) {
            0..=7 if !self.arities.is_empty() => {
                let index = self.random.usize(..self.arities.len());
                self.call(index)
            }
            0..=2 | 8..=10 => format!("{variable} = {}", self.term(2)),
            3..=5 | 11..=14 => self.arithmetic(),
            6 | 7 | 15 => format!("member({variable}, [{}])", self.terms(2)),
            16 | 17 => "!".into(),
            18 => format!(
                "{}({variable})",
                self.pick("var nonvar atom integer number atomic compound callable")
            ),
            19 => format!("{} {} {}", self.term(1), self.pick("= == \\== \\="), self.term(1)),
            20 => format!("ground({variable}), {variable} {} {}", self.pick("@< @>="), self.pick("1 a f(a)")),
            21 | 22 => format!("write({})", self.random.lowercase()),
            23 => format!("d{seed}({})", self.terms(2)),
            24 => {
                let fact = format!("d{seed}({})", self.terms(2));
                format!("acyclic_term({fact}), {}({fact})", self.pick("assertz asserta"))
            }
            25 => format!("{}(d{seed}({}))", self.pick("retract retract retractall"), self.terms(2)),
            26 => format!("between(1, 3, {variable})"),
            27 => format!("nonvar({variable}), functor({variable}, {})", self.several(2, Self::variable)),
            28 => format!("compound({variable}), arg({}, {variable}, {})", self.pick("1 2 _"), self.term(1)),
            29 => format!("copy_term({}, {variable})", self.term(2)),
            30 => format!("dif({variable}, {})", self.pick("a 1 2 [] f(a)")),
            31 | 32 => self.over_lists(),
            33 => format!(
                "T1 = f({}), setarg(1, T1, {}), {variable} = T1",
                self.pick("a 1"),
                self.pick("b [2]")
            ),
            34 => format!(
                "{}(k{seed}, {}), b_getval(k{seed}, {variable})",
                self.pick("b_setval nb_setval"),
                self.number()
            ),
            35 => format!("nonvar({variable}), {variable} =.. {}", self.pick("[A|_] [_,C] [f,A]")),
            36 => format!("{} = T2, call(T2)", self.pick("(A=1;A=2) (member(B,[a,b]),!) (A==B->true;fail)")),
            _ => self.pick("true true fail throw(a) throw(f(A))"),
        }
    }

    fn body(&mut self, depth: usize) -> String {
        let count = self.random.usize(1..=depth + 2);
        self.several(count, |writer| writer.goal(depth))
    }

    fn goal(&mut self, depth: usize) -> String {
        if depth == 0 || self.random.usize(..3) > 0 {
            return self.simple();
        }
        let [a, b, c] = [0, depth - 1, depth - 1].map(|depth| self.body(depth));
        match self.random.usize(..20) {
            0..=2 => format!("({b} ; {c})"),
            3..=6 => format!("({a} -> {b} ; {c})"),
            7 => format!("({b} -> {c} ; {a} -> {} ; true)", self.simple()),
            8 => format!("({b} {} {c})", self.pick("-> *->")),
            9 => format!("({b} *-> {a} ; {c})"),
            10 | 11 => format!("\\+ ({b})"),
            12 => format!("{}(({b}))", self.pick("call once ignore")),
            13 => format!("findall({}, ({b}), {})", self.term(1), self.variable()),
            14 => format!("forall(({a}), ({b}))"),
            15 => format!("aggregate_all(count, ({b}), N), {} = N", self.variable()),
            16 => format!("aggregate_all(sum(S), ({b}, some_number(S)), M), {} = M", self.variable()),
            17 => format!("once(call_cleanup(({b}), write(cleaned)))"),
            _ => format!("catch(({b}), {}, ({c}))", self.pick(self.catchers)),
        }
    }
}
