//! The clients of the history test: random operations on random nodes, and a record of how each ended.

use std::sync::RwLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::{Value, json};

use super::checker::{Action, History, Operation, Outcome, State};

pub const CELLS: usize = 3;
pub const PROGRAM: &str = "
    :- dynamic did/1, fired/1.
    balance(0, 100). balance(1, 100). balance(2, 100).
    look(Writes, [A, B, C]) :- aggregate_all(count, did(_), Writes), balance(0, A), balance(1, B), balance(2, C).
    add(Who, Amount) :- retract(balance(Who, Old)), !, New is Old + Amount, assertz(balance(Who, New)).
    transfer(_, From, _, Amount) :- balance(From, Has), Has < Amount, !.
    transfer(Id, From, To, Amount) :- add(From, -Amount), add(To, Amount), assertz(did(Id)).
    effect(Id) :- call_tool('api.post', [effect-Id], _), assertz(did(Id)).
    due(Id) :- did(Id), Id mod 8 =:= 0.";

/// What all the clients share.
pub struct Stage {
    /// A node that is started again has a new address.
    pub urls: RwLock<Vec<String>>,
    pub key: String,
    /// A key whose calls spend credits.
    pub payer: String,
    pub start: Instant,
    pub ids: AtomicU64,
    pub is_over: AtomicBool,
}

pub struct Client<'a> {
    stage: &'a Stage,
    random: Rng,
    agent: ureq::Agent,
    /// A read that has just ended: the cell, its revision and its number of writes.
    seen: Option<(usize, Value, usize)>,
    history: History,
}

impl<'a> Client<'a> {
    pub fn run(stage: &'a Stage, random: Rng) -> History {
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.timeout_global(Some(Duration::from_secs(2))).build().into();
        let mut client = Self { stage, random, agent, seen: None, history: History::default() };
        while !stage.is_over.load(Ordering::Relaxed) {
            let id = stage.ids.fetch_add(1, Ordering::Relaxed);
            if client.random.u8(..5) == 0 { client.purchase(id) } else { client.operate(id) }
        }
        client.history
    }

    fn purchase(&mut self, id: u64) {
        let (stage, keyed) = (self.stage, self.random.bool());
        let arguments = json!({"namespace": "shop", "prolog": format!("assertz(bought({id}))")});
        let (outcome, _) = self.call(&stage.payer, "logic.query", arguments, keyed.then_some(id));
        self.history.account.purchases.push((id, outcome));
    }

    fn operate(&mut self, id: u64) {
        let (stage, seen) = (self.stage, self.seen.take());
        let cell = seen.as_ref().map_or(self.random.usize(..CELLS), |it| it.0);
        let query = |rest: String| ("logic.query", json!({"prolog": format!("look(W, B), {rest}")}));
        let facts = json!([format!("did({id})")]);
        let (action, (tool, mut arguments)) = match (self.random.u8(..8), seen) {
            (_, Some((_, revision, after))) => {
                let arguments = json!({"facts": facts, "expected_revision": revision});
                (Action::CompareAndSet { after }, ("logic.assert", arguments))
            }
            (0..3, _) => (Action::Read, query("true".into())),
            (3, _) => (Action::Assert, ("logic.assert", json!({"facts": facts}))),
            (4..7, _) => {
                let (from, to, amount) =
                    (self.random.usize(..3), self.random.usize(..3), self.random.i64(1..80));
                (
                    Action::Transfer { from, to, amount },
                    query(format!("transfer({id}, {from}, {to}, {amount})")),
                )
            }
            _ => (Action::Effect, query(format!("effect({id})"))),
        };
        arguments["namespace"] = format!("c{cell}").into();
        let keyed = !matches!(action, Action::Read) && self.random.bool();
        let began = stage.start.elapsed().as_micros();
        let (outcome, mut reply) = self.call(&stage.key, tool, arguments, keyed.then_some(id));
        let ended = stage.start.elapsed().as_micros();
        if let (Action::Read, Outcome::Acknowledged(Some(state))) = (action, &outcome) {
            self.seen = Some((cell, reply["revision"].take(), state.writes));
        }
        self.history.operations.push(Operation { id, cell, action, began, ended, outcome });
    }

    /// A call with a key is sent again, to any node, until it has an answer; and sometimes once more after that.
    fn call(&mut self, bearer: &str, tool: &str, mut arguments: Value, key: Option<u64>) -> (Outcome, Value) {
        let Some(key) = key else { return self.send(bearer, tool, &arguments) };
        arguments["idempotency_key"] = key.to_string().into();
        for attempt in 0..4 {
            match self.send(bearer, tool, &arguments) {
                (Outcome::Unknown, _) => {}
                // An earlier attempt may still be on its way.
                (Outcome::Refused(_), _) if attempt > 0 => {}
                (outcome @ Outcome::Acknowledged(_), first) if self.random.u8(..4) == 0 => {
                    let (again, second) = self.send(bearer, tool, &arguments);
                    if matches!(again, Outcome::Acknowledged(_)) && second != first {
                        self.history.surprises.push(format!("key {key} gave {first}, and then {second}"));
                    }
                    return (outcome, first);
                }
                ended => return ended,
            }
        }
        (Outcome::Unknown, Value::Null)
    }

    fn send(&mut self, bearer: &str, tool: &str, arguments: &Value) -> (Outcome, Value) {
        let url = self.random.choice(&*self.stage.urls.read().unwrap()).unwrap().clone();
        let request = self.agent.post(format!("{url}/v1/tools/{tool}"));
        let response =
            request.header("authorization", format!("Bearer {bearer}")).send(arguments.to_string());
        let text = response.and_then(|mut it| it.body_mut().read_to_string());
        let reply =
            text.map_or(json!({"error": {"code": "no_reply"}}), |it| serde_json::from_str(&it).unwrap());
        let outcome = match reply["error"]["code"].as_str() {
            None => {
                let row = &reply["results"][0];
                let state = json!({"writes": row["W"], "balances": row["B"]});
                Outcome::Acknowledged(serde_json::from_value::<State>(state).ok())
            }
            Some(code @ ("conflict" | "insufficient_credits")) => Outcome::Refused(code.into()),
            Some(code) => {
                if !["no_reply", "outcome_unknown", "store_unavailable", "worker_failed"].contains(&code) {
                    self.history.surprises.push(format!("{arguments} gave {reply}"));
                }
                std::thread::sleep(Duration::from_millis(40));
                Outcome::Unknown
            }
        };
        (outcome, reply)
    }
}
