//! Random steps by two processes, against a model of the acceptance rule. CELLS_TEST_SEEDS asks for more seeds.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Run, cause, node, posting};
use crate::gateway::peers::{Client, Endpoint};
use crate::support::Home;

const CAP: u64 = 50;
const CREDITS: u64 = 4;

/// The revisions of the run's cell and of its dependency.
type Revisions = [u64; 2];

#[derive(Clone)]
struct Candidate {
    id: Value,
    run: usize,
    balance: u64,
    basis: Revisions,
}

#[derive(Default)]
struct Expected {
    is_over: bool,
    seen: [Option<u64>; 2],
    spent: u64,
    /// The arguments and the reply of each step.
    steps: Vec<(&'static str, Value, Value)>,
    old_leases: Vec<Value>,
}

struct World<'a> {
    home: &'a Home,
    api: &'a Endpoint,
    nodes: [Client; 2],
    random: fastrand::Rng,
    cells: [String; 2],
    revisions: Revisions,
    balance: u64,
    posts: usize,
    runs: Vec<(Run, Expected)>,
    /// Of every run so far, so that evidence is also swapped and replayed.
    candidates: Vec<Candidate>,
    evidence: Vec<(Value, Candidate)>,
    /// How often admission ended each way.
    verdicts: &'a mut BTreeMap<&'static str, u32>,
}

impl World<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.random.usize(..bound)
    }

    /// Mostly the latest.
    fn recent(&mut self, count: usize) -> usize {
        count - 1 - if self.below(3) > 0 { 0 } else { self.below(count.min(4)) }
    }

    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let node = self.below(2);
        self.nodes[node].call(tool, arguments)
    }

    /// Takes a new step, and holds its outcome to the model's.
    #[track_caller]
    fn step(
        &mut self,
        run: usize,
        tool: &'static str,
        arguments: Value,
        expected: &'static str,
    ) -> Option<Value> {
        let (held, model) = &self.runs[run];
        let (arguments, is_over) =
            (held.arguments(&format!("s{}", self.random.get_seed()), arguments), model.is_over);
        let (reply, expected) =
            (self.call(tool, arguments.clone()), if is_over { "not_permitted" } else { expected });
        assert_eq!(cause(&reply), expected, "{tool} {arguments}: {reply}");
        if tool == "run_admit" {
            *self.verdicts.entry(expected).or_default() += 1;
        }
        self.runs[run].1.steps.extend((!is_over).then(|| (tool, arguments, reply.clone())));
        (expected == "ok").then_some(reply)
    }

    fn start(&mut self) {
        let goal = format!("balance(B), {}:cap(C), B =< C", self.cells[1]);
        let terms = json!({
            "namespace": self.cells[0], "dependencies": [self.cells[1]], "effects": ["logic.assert", "api.post"],
            "credits": CREDITS, "steps": 1000, "checks": [{"name": "capped", "goal": goal}],
        });
        self.runs.push((Run::start(&mut self.nodes[0], terms), Expected::default()));
    }

    fn propose(&mut self, run: usize) {
        let balance = (self.balance + 1 + self.below(70) as u64) % 72;
        let call = json!({"tool": "logic.assert", "arguments": {"facts": [format!("balance({balance})")]}});
        let basis = [0, 1].map(|cell| self.runs[run].1.seen[cell].unwrap_or(self.revisions[cell]));
        let made = self.step(run, "run_call", call, "ok");
        self.candidates.extend(made.map(|mut it| Candidate {
            id: it["candidate"].take(),
            run,
            balance,
            basis,
        }));
    }

    fn check(&mut self, run: usize) {
        let index = self.recent(self.candidates.len());
        let candidate = self.candidates[index].clone();
        let expected = if candidate.run != run {
            "unbound"
        } else if candidate.basis != self.revisions {
            "stale"
        } else {
            "ok"
        };
        if let Some(mut checked) = self.step(run, "run_check", json!({"candidate": candidate.id}), expected) {
            assert_eq!(checked["passed"], candidate.balance <= CAP);
            self.evidence.push((checked["evidence"].take(), candidate));
        }
    }

    fn admit(&mut self, run: usize) {
        let (index, other) = (self.recent(self.evidence.len()), self.recent(self.candidates.len()));
        let (evidence, checked) = self.evidence[index].clone();
        let candidate = if self.below(4) > 0 { checked.clone() } else { self.candidates[other].clone() };
        let is_same = (candidate.balance, candidate.basis) == (checked.balance, checked.basis);
        let expected = match () {
            () if candidate.run != run || checked.run != run || !is_same => "unbound",
            () if candidate.balance > CAP => "checks_failed",
            () if candidate.basis != self.revisions => "stale",
            () => "ok",
        };
        if self
            .step(run, "run_admit", json!({"candidate": candidate.id, "evidence": evidence}), expected)
            .is_some()
        {
            self.revisions[0] += u64::from(candidate.balance != self.balance);
            (self.balance, self.runs[run].1.is_over) = (candidate.balance, true);
        }
    }

    /// Sends an effect. The reply to every other one is lost, and the operator says either thing of it.
    fn post(&mut self, run: usize) {
        let (is_lost, happened) = (self.below(2) == 0, self.below(2) == 0);
        let (held, model) = &self.runs[run];
        if model.is_over || model.spent == CREDITS || !is_lost {
            let expected = if model.spent == CREDITS { "over_limit" } else { "ok" };
            let sent = self.step(run, "run_call", posting("pay"), expected).is_some();
            (self.posts, self.runs[run].1.spent) =
                (self.posts + usize::from(sent), self.runs[run].1.spent + u64::from(sent));
            return;
        }
        let (name, step) = (held.name.clone(), format!("lost{}", self.random.get_seed()));
        let arguments = held.arguments(&step, posting("hangup"));
        for _ in ["sent", "not sent again"] {
            assert_eq!(cause(&self.call("run_call", arguments.clone())), "outcome_unknown");
        }
        assert_eq!(self.call("run_get", json!({"run": name}))["spend"]["reserved"], 1);
        let verdict: &[&str] = if happened { &["--happened", "{}"] } else { &["--not-happened"] };
        self.home.ok(&[&["runs", "reconcile", &name, &step], verdict].concat());
        (self.posts, self.runs[run].1.spent) = (self.posts + 1, self.runs[run].1.spent + u64::from(happened));
    }

    fn replay(&mut self, run: usize) {
        let index = self.below(self.runs[run].1.steps.len());
        let (tool, arguments, mut first) = self.runs[run].1.steps[index].clone();
        (if first["error"].is_object() { &mut first["error"] } else { &mut first })["replayed"] = true.into();
        assert_eq!(self.call(tool, arguments), first);
    }

    fn hand_over(&mut self, run: usize) {
        if self.step(run, "run_yield", json!({}), "ok").is_some() {
            let lease = self.call("run_resume", json!({"run": self.runs[run].0.name}))["lease"].take();
            let (held, model) = &mut self.runs[run];
            model.old_leases.push(std::mem::replace(&mut held.lease, lease));
            let fenced = Run { name: held.name.clone(), lease: model.old_leases[0].clone() };
            assert_eq!(cause(&self.call("run_call", fenced.arguments("fenced", posting("pay")))), "no_lease");
        }
    }

    fn act(&mut self) {
        let (run, cell) = (self.runs.len() - 1 - usize::from(self.below(12) == 0), self.below(2));
        match self.below(40) {
            _ if self.runs[self.runs.len() - 1].1.is_over && self.below(3) > 0 => self.start(),
            0..3 => {
                self.call("logic_assert", json!({"namespace": self.cells[cell], "facts": [format!("noise({})", self.random.get_seed())]}));
                self.revisions[cell] += 1;
            }
            3..9 => {
                if self
                    .step(run, "run_read", json!({"namespace": self.cells[cell], "prolog": "true"}), "ok")
                    .is_some()
                {
                    self.runs[run].1.seen[cell] = Some(self.revisions[cell]);
                }
            }
            9..12 => self.post(run),
            12..14 if !self.runs[run].1.steps.is_empty() => self.replay(run),
            14 => self.hand_over(run),
            15 => self.nodes[cell] = node(self.home),
            16 => {
                self.call(["run_cancel", "run_revoke"][cell], json!({"run": self.runs[run].0.name}));
                self.runs[run].1.is_over = true;
            }
            17..26 if !self.evidence.is_empty() => self.admit(run),
            26..34 if !self.candidates.is_empty() => self.check(run),
            _ => self.propose(run),
        }
        let held = self.call("logic_ask", json!({"namespace": self.cells[0], "prolog": "balance(B)"}));
        assert_eq!(
            (&held["results"], &held["revision"]),
            (&json!([{"B": self.balance}]), &json!(self.revisions[0]))
        );
        let (shown, model) = (self.call("run_get", json!({"run": self.runs[run].0.name})), &self.runs[run].1);
        assert_eq!(
            (&shown["spend"]["credits"], &shown["spend"]["reserved"]),
            (&json!(model.spent), &json!(0))
        );
        assert_eq!((shown["outcome"].is_object(), self.api.count()), (model.is_over, self.posts));
    }
}

fn agrees_with_the_model(home: &Home) {
    let (api, mut verdicts) = (Endpoint::start(), BTreeMap::new());
    api.serve(home, "");
    for seed in 0..std::env::var("CELLS_TEST_SEEDS").map_or(2, |seeds| seeds.parse().unwrap()) {
        let cells = ["bank", "limits"].map(|name| format!("{name}{seed}"));
        home.ok(&["assert", &cells[0], "single_valued(balance/1, [])", "balance(0)"]);
        home.ok(&["assert", &cells[1], &format!("cap({CAP})")]);
        let (nodes, posts, verdicts) = ([node(home), node(home)], api.count(), &mut verdicts);
        let (runs, candidates, evidence) = Default::default();
        let mut world = World {
            home,
            api: &api,
            nodes,
            random: fastrand::Rng::with_seed(seed),
            cells,
            revisions: [1, 1],
            balance: 0,
            posts,
            runs,
            candidates,
            evidence,
            verdicts,
        };
        (0..2).for_each(|_| world.start());
        (0..200).for_each(|_| world.act());
    }
    assert_eq!(
        Vec::from_iter(verdicts.keys().copied()),
        ["checks_failed", "not_permitted", "ok", "stale", "unbound"],
        "{verdicts:?}"
    );
}

#[test]
fn admission_agrees_with_a_model_of_the_acceptance_rule() {
    agrees_with_the_model(&Home::new());
}

#[test]
fn so_it_does_on_postgresql() {
    Home::on_postgres().inspect(agrees_with_the_model);
}

/// Each changes the cell that the other has only read, so no compare-and-set of its own cell can tell.
#[test]
fn of_two_admissions_that_depend_on_each_other_only_one_commits() {
    for home in [Some(Home::new()), Home::on_postgres()].iter().flatten() {
        let mut nodes = [node(home), node(home)];
        for round in 0..15 {
            let cells = ["left", "right"].map(|side| format!("{side}{round}"));
            cells.iter().for_each(|cell| {
                drop(nodes[0].call("logic_assert", json!({"namespace": cell, "facts": ["on(duty)"]})))
            });
            let admissions = [0, 1].map(|side| {
                let terms = json!({"namespace": cells[side], "dependencies": [cells[1 - side]], "effects": ["logic.assert"]});
                let run = Run::start(&mut nodes[side], terms);
                run.arguments("admit", run.propose(&mut nodes[side], "leave", super::asserting("on(leave)")).0)
            });
            nodes
                .iter_mut()
                .zip(admissions)
                .for_each(|(node, arguments)| _ = node.send("run_admit", arguments));
            let mut causes = nodes.each_mut().map(|node| cause(&node.next()).to_owned());
            causes.sort();
            assert_eq!(causes, ["ok", "stale"]);
        }
    }
}
