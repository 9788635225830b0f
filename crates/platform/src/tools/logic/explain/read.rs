//! From the explainer's terms, which `explain.pl` describes, to text with names and sources.

use std::cell::Cell as Flag;
use std::collections::{HashMap, HashSet};

use cells_cell::{Answers, Cell, Provenance};
use cells_gateway::{Code, Error, Result, to_json};
use cells_syntax::{Term, TermRef, WriteOptions, name_variables};

use super::{Explanation, Fact, Kind, Origin, Step, Unmet};
use crate::json::Json;

/// A goal's text stops soon after this many bytes.
const LONGEST: usize = 1000;

const COMPARISONS: &str = "= \\= == \\== is < > =< >= =:= =\\= @< @> @=< @>= =.. =@= \\=@=";

/// The names of variables, by number.
type Names = HashMap<u32, Box<str>>;

pub struct Reading<'a> {
    answers: &'a Answers,
    /// The values of the goal's variables.
    values: Vec<TermRef<'a>>,
    verdict: TermRef<'a>,
    withheld: Option<TermRef<'a>>,
    /// Each fact that is used, as it was called and as it is stored.
    facts: Vec<(TermRef<'a>, TermRef<'a>)>,
    provenance: HashMap<Term, Provenance>,
    cut_off: Flag<bool>,
}

fn items(list: TermRef<'_>) -> Vec<TermRef<'_>> {
    list.list_items().unwrap_or_default()
}

fn parts(term: TermRef<'_>) -> (&str, Vec<TermRef<'_>>) {
    (term.functor().map_or("", |(name, _)| name), term.args().collect())
}

impl<'a> Reading<'a> {
    pub fn new(cell: &Cell<'_>, answers: &'a Answers) -> Result<Self> {
        let mut values: Vec<_> = answers.rows.iter().flat_map(|row| row.as_ref().args()).collect();
        let Some([verdict, withheld]) = values.pop().and_then(|last| last.matches("explained")) else {
            return Err(Error::new(Code::WorkerFailed, "the explainer gave no explanation"));
        };
        let (mut facts, mut clauses, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        let mut open = vec![verdict];
        while let Some(term) = open.pop() {
            let (name, args) = parts(term);
            let (clause, inner) = match (name, &args[..]) {
                ("fact", &[goal, clause]) => {
                    facts.extend(seen.insert(goal).then_some((goal, clause)));
                    (Some(clause), None)
                }
                ("rule", &[_, clause, inner]) | ("tried", &[clause, _, inner]) => (Some(clause), Some(inner)),
                ("skipped", &[clause]) => (Some(clause), None),
                ("proof" | "why_not" | "holds" | "rules" | "aggregate" | "needs", &[.., inner]) => {
                    (None, Some(inner))
                }
                _ => (None, None),
            };
            clauses.extend(clause.map(TermRef::renumbered));
            open.extend(inner.iter().flat_map(|&inner| inner.list_items().unwrap_or(vec![inner])).rev());
        }
        let clauses: Vec<Term> = clauses.into_iter().collect::<HashSet<_>>().into_iter().collect();
        let found = cell.provenance(answers.revision, &clauses)?;
        let provenance =
            clauses.into_iter().zip(found).filter_map(|(clause, found)| Some((clause, found?))).collect();
        let withheld = items(withheld).pop();
        Ok(Self { answers, values, verdict, withheld, facts, provenance, cut_off: Flag::new(false) })
    }

    /// The explanation down to `depth` levels, which also bounds the recursion here.
    pub fn explanation(&self, goal: &str, depth: usize) -> Explanation {
        self.cut_off.set(false);
        let mut explanation = Explanation { goal: goal.into(), ..Explanation::default() };
        let variables = || self.answers.variables.iter().zip(&self.values);
        if let Some([steps]) = self.verdict.matches("proof") {
            let mut children = self.steps(steps, depth);
            let whole = || Step {
                goal: goal.into(),
                kind: Kind::Goal,
                origin: Origin::default(),
                children: Vec::new(),
            };
            explanation.proof =
                if children.len() == 1 { children.pop() } else { Some(Step { children, ..whole() }) };
            let fact = |&(goal, clause)| Fact { fact: self.text(goal), origin: self.origin(clause).0 };
            explanation.facts = Some(self.facts.iter().map(fact).collect());
            explanation.answer = variables().map(|(name, &value)| (name.clone(), self.json(value))).collect();
        } else {
            let names = variables()
                .filter_map(|(name, value)| Some((value.as_var()?, name.as_str().into())))
                .collect();
            let needs = self.verdict.args().flat_map(items);
            let mut unmet: Vec<_> = needs.filter_map(|need| self.need(need, &names, depth)).collect();
            // Of a goal that is one call of rules, the rules are the answer.
            if let [only] = &mut unmet[..]
                && !only.because.is_empty()
            {
                unmet = std::mem::take(&mut only.because);
            }
            explanation.why_not = Some(unmet);
        }
        Explanation {
            holds: self.withheld.is_none().then_some(explanation.proof.is_some()),
            withheld: self.withheld.map(|goal| self.text(goal)),
            complete: !self.cut_off.get() && self.withheld.is_none(),
            revision: self.answers.revision,
            ..explanation
        }
    }

    fn json(&self, value: TermRef<'_>) -> serde_json::Value {
        to_json(&Json::new(value.renumbered().as_ref(), &self.answers.syntax))
    }

    fn text(&self, term: TermRef<'_>) -> String {
        self.named(term, &named_by_place(term, &[]))
    }

    fn named(&self, term: TermRef<'_>, names: &Names) -> String {
        let mut seen = HashSet::new();
        let own = term.variables().filter(|&variable| seen.insert(variable));
        let given: Vec<_> =
            own.map(|variable| names.get(&variable).cloned().unwrap_or_else(|| "_".into())).collect();
        let options =
            WriteOptions { names: &given, spacing: true, limit: 2 * LONGEST, ..WriteOptions::QUOTED };
        let mut text = String::new();
        self.write(term.renumbered().as_ref(), options, &mut text);
        if text.len() > LONGEST {
            text.truncate(text.floor_char_boundary(LONGEST));
            text.push('…');
        }
        text
    }

    /// Writes a goal as people do, with spaces around its connectives and comparisons.
    fn write(&self, goal: TermRef<'_>, options: WriteOptions<'_>, out: &mut String) {
        let (name, args) = parts(goal);
        let priority = match (name, args.len()) {
            _ if options.limit <= out.len() => return,
            (":-", 2) => 1200,
            (";", 2) => 1100,
            ("->" | "*->", 2) => 1050,
            (",", 2) => 1000,
            ("\\+", 1) => 900,
            (_, 2) if COMPARISONS.split(' ').any(|known| known == name) => 700,
            _ => {
                let limit = options.limit - out.len();
                return *out += &self.answers.syntax.write(goal, &WriteOptions { limit, ..options });
            }
        };
        // Each level takes from the limit, which so bounds the recursion.
        let within = |priority| WriteOptions { priority, limit: options.limit.saturating_sub(4), ..options };
        let enclosed = priority > options.priority;
        out.extend(enclosed.then_some('('));
        if let [left, _] = args[..] {
            self.write(left, within(priority - 1), out);
            out.extend((name != ",").then_some(' '));
        }
        *out += &format!("{name} ");
        self.write(args[args.len() - 1], within(priority - u16::from(priority == 700)), out);
        out.extend(enclosed.then_some(')'));
    }

    /// Where a clause came from, and its author's names for its variables.
    fn origin(&self, clause: TermRef<'_>) -> (Origin, Names) {
        let found = self.provenance.get(&clause.renumbered());
        let names = named_by_place(clause, found.map_or(&[], |found| &found.names));
        let origin = Origin {
            rule: clause.matches::<2>(":-").map(|_| self.named(clause, &names)),
            handle: found.map(|found| found.handle.clone()),
            sources: found.map_or_else(Vec::new, |found| found.sources.clone()),
        };
        (origin, names)
    }

    fn steps(&self, list: TermRef<'_>, depth: usize) -> Vec<Step> {
        items(list).into_iter().filter_map(|step| self.step(step, depth)).collect()
    }

    fn step(&self, step: TermRef<'_>, depth: usize) -> Option<Step> {
        let (name, args) = parts(step);
        let (kind, clause, inner) = match (name, &args[..]) {
            ("rule" | "aggregate", &[.., inner]) if depth == 0 && inner.is_compound() => {
                (Kind::CutOff, None, None)
            }
            ("rule", &[_, clause, inner]) => (Kind::Rule, Some(clause), Some(inner)),
            ("aggregate", &[_, inner]) => (Kind::Aggregate, None, Some(inner)),
            ("fact", &[_, clause]) => (Kind::Fact, Some(clause), None),
            ("builtin", _) => (Kind::Builtin, None, None),
            ("negation", _) => (Kind::Negation, None, None),
            ("effect", _) => (Kind::Effect, None, None),
            ("repeated", _) => (Kind::Repeated, None, None),
            _ => (Kind::CutOff, None, None),
        };
        self.cut_off.set(self.cut_off.get() || kind == Kind::CutOff);
        Some(Step {
            goal: self.text(*args.first()?),
            kind,
            origin: clause.map(|clause| self.origin(clause).0).unwrap_or_default(),
            children: inner.map(|inner| self.steps(inner, depth.saturating_sub(1))).unwrap_or_default(),
        })
    }

    fn need(&self, need: TermRef<'_>, names: &Names, depth: usize) -> Option<Unmet> {
        let [written, called, why] = need.matches("needs")?;
        let condition = self.named(written, names);
        let mut unmet = Unmet {
            message: format!("needs {condition}"),
            condition,
            goal: self.text(called),
            ..Unmet::default()
        };
        for (variable, value) in values(written, called) {
            if let Some(name) =
                names.get(&variable).filter(|name| &***name != "_" && !unmet.values.contains_key(&***name))
            {
                unmet.message += &format!(", {name} is {}", self.text(value));
                unmet.values.insert(name.to_string(), self.json(value));
            }
        }
        let (name, args) = parts(why);
        let reason = match (name, &args[..]) {
            ("test", _) => "",
            ("gives", &[value]) => {
                unmet.message += &format!(": it gives {}", self.text(value));
                ""
            }
            ("missing", &[similar]) => {
                unmet.similar = items(similar).into_iter().map(|fact| self.text(fact)).collect();
                ": no fact or rule matches"
            }
            ("withheld", _) => ": not called, since it could have an effect",
            ("repeated", _) => ": this is the goal that it is trying to prove",
            ("holds", &[steps]) => {
                unmet.proof = self.steps(steps, depth.saturating_sub(1));
                ": what it rules out holds"
            }
            ("rules", &[tries]) if depth > 0 => {
                unmet.because =
                    items(tries).into_iter().flat_map(|attempt| self.attempt(attempt, depth - 1)).collect();
                ""
            }
            _ => {
                self.cut_off.set(true);
                ": why it fails is left out"
            }
        };
        unmet.message += reason;
        Some(unmet)
    }

    fn attempt(&self, attempt: TermRef<'_>, depth: usize) -> Vec<Unmet> {
        let remark =
            |message: &str, origin| vec![Unmet { message: message.into(), origin, ..Unmet::default() }];
        if let Some([clause]) = attempt.matches("skipped") {
            return remark("not tried: an earlier rule passed its cut", self.origin(clause).0);
        }
        let Some([clause, held, needs]) = attempt.matches("tried") else {
            self.cut_off.set(true);
            return remark("further rules are left out", Origin::default());
        };
        let (origin, names) = self.origin(clause);
        let held: Vec<String> = items(held).into_iter().map(|goal| self.text(goal)).collect();
        let needs = items(needs).into_iter().filter_map(|need| self.need(need, &names, depth));
        let unmet: Vec<_> =
            needs.map(|need| Unmet { origin: origin.clone(), held: held.clone(), ..need }).collect();
        if unmet.is_empty() {
            remark("its conditions hold, but a table keeps another answer", origin)
        } else {
            unmet
        }
    }
}

/// A name for each variable of `term`: the one that `given` has for its place among them, or else a letter.
fn named_by_place(term: TermRef<'_>, given: &[Box<str>]) -> Names {
    let plain = term.renumbered();
    let names = name_variables(plain.as_ref(), given);
    let places = term.variables().zip(plain.as_ref().variables());
    places.map(|(variable, place)| (variable, names[place as usize].clone())).collect()
}

/// The value that `called` gives each variable of `written`, where it gives one.
fn values<'t>(written: TermRef<'t>, called: TermRef<'t>) -> Vec<(u32, TermRef<'t>)> {
    let (mut found, mut open) = (Vec::new(), vec![(written, called)]);
    while let Some((written, called)) = open.pop() {
        match written.as_var() {
            Some(variable) => found.extend(called.as_var().is_none().then_some((variable, called))),
            None => open.extend(written.args().zip(called.args()).collect::<Vec<_>>().into_iter().rev()),
        }
    }
    found
}
