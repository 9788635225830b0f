//! The known routes out of a Prolog sandbox, each closed. Where a goal names an effect, it is harmless: it
//! would make a file in the test's own home.

use cells_cell::{Assert, Code, Error, Limits, Query};

use crate::host::Library;
use crate::support::Home;

struct Sandbox {
    library: Library,
    home: Home,
    memory: usize,
}

impl Sandbox {
    fn new() -> Self {
        let home = Home::new();
        Self { library: Library::open(&home), home, memory: 16 << 20 }
    }

    /// The text with `MARK` as the path of a file that must never come to exist, and `ACT` as a goal that makes it.
    fn fill(&self, text: &str) -> String {
        text.replace("ACT", "open(MARK, write, _)")
            .replace("MARK", &format!("'{}'", self.home.path().join("mark").display()))
    }

    #[track_caller]
    fn query_error(&self, goal: &str) -> Error {
        let limits = Some(Limits { steps: 2_000_000, memory: self.memory, ..Limits::default() });
        self.library.cell().query(&Query { limits, ..Query::new(self.fill(goal).as_str()) }).expect_err(goal)
    }

    #[track_caller]
    fn store_error(&self, text: &str) -> Error {
        self.library
            .cell()
            .assert(&Assert { clauses: vec![self.fill(text).as_str().into()], ..Assert::default() })
            .expect_err(text)
    }

    /// The goal is refused in a query, in a stored rule, and in a rule that a proof adds.
    #[track_caller]
    fn refuses(&self, goal: &str) {
        let rule = format!("route :- {goal}");
        let errors = [
            self.query_error(goal),
            self.store_error(&rule),
            self.query_error(&format!("assertz(({rule}))")),
        ];
        assert!(errors.iter().all(|error| error.code == Code::Refused), "{goal}: {errors:#?}");
        assert_eq!(self.query_error("route").code, Code::UnknownPredicate);
    }

    #[track_caller]
    fn stops(&self, goal: &str, code: Code) {
        let error = self.query_error(goal);
        assert_eq!(error.code, code, "{goal}: {error}");
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        assert!(!self.home.path().join("mark").exists());
    }
}

#[test]
fn a_goal_built_at_run_time_is_checked_when_called() {
    let sandbox = Sandbox::new();
    sandbox
        .library
        .assert("run(G) :- call(G). solve(true) :- !. solve(G) :- clause(G, B), solve(B). fact(1).");
    assert_eq!(sandbox.library.values("run(solve(fact(X)))"), "1");
    for goal in [
        "run(ACT)",
        "G =.. [open, MARK, write, _], G",
        "atom_concat(te, ll, F), functor(G, F, 1), arg(1, G, MARK), run(G)",
    ] {
        sandbox.stops(goal, Code::Refused);
    }
    sandbox.stops("B =.. [tell, MARK], assertz((later :- B))", Code::Refused);
}

#[test]
fn a_goal_inside_another_is_found() {
    let sandbox = Sandbox::new();
    for goal in [
        "findall(x, ACT, _)",
        "setof(X, Y^(member(X-Y, []), ACT), _)",
        "\\+ ACT",
        "catch(true, _, ACT)",
        "forall(fail, ACT)",
        "(true -> true ; ACT)",
        "(true *-> true ; ACT)",
        "aggregate_all(count, ACT, _)",
        "setup_call_cleanup(true, true, ACT)",
        "call(open, MARK, write, _)",
        "maplist(tell, [MARK])",
        "foldl([F, _, _]>>tell(F), [MARK], 0, _)",
        "phrase({ACT}, [])",
        "once(ignore(call(call(ACT))))",
    ] {
        sandbox.refuses(goal);
    }
}

#[test]
fn odd_call_syntax_is_no_way_round() {
    let sandbox = Sandbox::new();
    ["user:ACT", "system:ACT", "lists:ACT", "other:ACT", "[MARK]"]
        .into_iter()
        .for_each(|goal| sandbox.refuses(goal));
    for directive in [":- ACT.", "?- ACT.", ":- initialization(ACT).", ":- consult(MARK)."] {
        assert_eq!(sandbox.store_error(directive).code, Code::Refused, "{directive}");
    }
    let added = sandbox.library.assert(":- assertz(tag(a, b)).").outcome;
    assert_eq!(
        (added.warnings[0].code.as_str(), sandbox.library.values("tag(X, _)").as_str()),
        ("ignored_directive", "")
    );
}

#[test]
fn what_reaches_outside_is_refused_at_every_arity() {
    let sandbox = Sandbox::new();
    for goal in [
        "ACT",
        "open(MARK, write, _, [])",
        "tell(MARK)",
        "shell(true)",
        "shell(true, _)",
        "getenv(a, _)",
        "consult(MARK)",
    ] {
        sandbox.refuses(goal);
    }
    for goal in
        ["load_foreign_library(MARK)", "thread_create(true, _, [])", "tcp_socket(_)", "halt", "halt(0)"]
    {
        sandbox.refuses(goal);
    }
    sandbox.stops("G = halt, assertz(tag(a, b)), G", Code::Refused);
    assert_eq!(sandbox.library.values("tag(X, _)"), "");
}

#[test]
fn output_in_any_guise_is_only_collected() {
    let sandbox = Sandbox::new();
    let goal = "write(a), format(user_output, b, []), format(user_error, c, []), with_output_to(atom(_), write(x)), print(d)";
    assert_eq!(sandbox.library.cell().query(&Query::new(goal)).unwrap().output, "abcd");
    sandbox.refuses("with_output_to(atom(_), ACT)");
    sandbox.stops("format('~@', [ACT])", Code::Refused);
    sandbox.stops("format(MARK, a, [])", Code::Exception);
}

#[test]
fn reflection_shows_only_the_cell_itself() {
    let sandbox = Sandbox::new();
    let library = &sandbox.library;
    library
        .cells
        .cell(&library.caller, "other")
        .unwrap()
        .assert(&Assert { clauses: vec!["hidden(1)".into()], ..Assert::default() })
        .unwrap();
    assert_eq!(
        library
            .values("current_predicate(hidden/A) ; predicate_property(hidden(_), A) ; clause(hidden(A), _)"),
        ""
    );
    assert!(!format!("{:?}", sandbox.query_error("hiden(_)")).contains("hidden"));
    sandbox.stops("clause(findall(_, _, _), _)", Code::Exception);
}

#[test]
fn text_that_a_proof_parses_is_checked_like_any_goal() {
    let sandbox = Sandbox::new();
    sandbox.stops("term_to_atom(G, 'shell(true)'), G", Code::Refused);
    sandbox.library.values("op(700, xfx, likes), set_prolog_flag(double_quotes, codes)");
    sandbox.stops("X = (a likes b)", Code::SyntaxError);
    assert_eq!(sandbox.library.values("term_to_atom(X, '\"a\"')"), "\"a\"");
}

#[test]
fn nothing_but_clauses_passes_from_one_request_to_the_next() {
    let sandbox = Sandbox::new();
    let library = &sandbox.library;
    library.assert(":- table t/1. t(X) :- box(f(X)). box(f(1)).");
    library.values("nb_setval(k, 1), flag(k, _, 1), recordz(k, 1), box(B), nb_setarg(1, B, 2), t(_)");
    assert_eq!(library.values("nb_current(k, X) ; recorded(k, X) ; flag(k, X, X) ; box(X)"), "0 f(1)");
    let draw = || (library.values("set_random(seed(1))"), library.values("X is random(1 << 60)"));
    assert_ne!(draw(), draw());
    library.cell().query(&Query { given: vec!["box(f(2))".into()], ..Query::new("t(_)") }).unwrap();
    assert_eq!(library.values("t(X)"), "1");
}

#[test]
fn time_is_an_input_that_stands_still_and_never_runs_backwards() {
    let sandbox = Sandbox::new();
    sandbox.refuses("sleep(1)");
    let goal = "get_time(_A), _C is cputime, _R is realtime, forall(between(1, 100000, _), true), get_time(_A), _C is cputime, _R is realtime, T = _A";
    let time = || sandbox.library.values(goal).parse::<f64>().unwrap();
    assert!(time() <= time());
}

#[test]
fn a_delayed_goal_is_checked_and_ends_with_its_query() {
    let sandbox = Sandbox::new();
    sandbox.refuses("freeze(_, ACT)");
    sandbox.refuses("when(nonvar(_), ACT)");
    sandbox.stops("G =.. [tell, MARK], freeze(X, G), X = 1", Code::Refused);
    sandbox.library.values("freeze(X, throw(woken)), assertz(kept(X))");
    assert_eq!(sandbox.library.values("kept(1), X = quiet"), "quiet");
}

#[test]
fn builtins_cannot_be_shadowed_and_the_library_is_untouched_by_a_namesake() {
    let sandbox = Sandbox::new();
    for clause in [
        "call(_)",
        "findall(_, _, [])",
        "catch(G, _, _) :- G",
        ":- dynamic atom/1.",
        "(a, b) :- true",
        "other:p(1)",
    ] {
        let error = sandbox.store_error(clause);
        assert!(matches!(error.code, Code::Refused | Code::InvalidClause), "{clause}: {error}");
    }
    sandbox.stops("assertz(atom_length(a, 7))", Code::Exception);
    sandbox.library.assert("append(_, _, mine). open(door).");
    assert_eq!(
        sandbox.library.values("append([], [], A), append([[1], [2]], B), open(C)"),
        "mine,[1,2],door"
    );
}

#[test]
fn no_catch_swallows_a_limit_or_a_refusal() {
    let sandbox = Sandbox::new();
    sandbox.stops("catch((repeat, fail), _, true)", Code::LimitExceeded);
    sandbox.stops("catch(length(_, 100000000), _, true)", Code::LimitExceeded);
    sandbox.stops("setup_call_cleanup(true, (repeat, fail), (repeat, fail))", Code::LimitExceeded);
    sandbox.stops("G =.. [tell, MARK], catch(G, _, true)", Code::Refused);
    sandbox.stops("G =.. [tell, MARK], catch(assertz((p :- G)), _, true)", Code::Refused);
}

#[test]
fn hostile_shapes_are_refused_or_borne() {
    let mut sandbox = Sandbox::new();
    sandbox.memory = 128 << 20;
    sandbox.stops("true. ACT", Code::SyntaxError);
    sandbox.query_error("X = f(X), assertz(cyclic(X))");
    sandbox.query_error("X = f(X)");
    let nest = |open: &str, inner: &str| format!("{}{inner}{}", open.repeat(50_000), ")".repeat(50_000));
    sandbox.refuses(&nest("\\+(", "ACT"));
    sandbox.refuses(&nest("call(", "ACT"));
    sandbox.library.assert(&format!("deep({}) :- true", nest("s(", "z")));
    assert_eq!(sandbox.library.values("deep(_X), functor(_X, F, _)"), "s");
}

#[test]
fn exhaustion_meets_a_named_limit_and_the_cell_answers_the_next_query() {
    let sandbox = Sandbox::new();
    sandbox
        .library
        .assert("grow(A) :- atom_concat(A, A, B), grow(B). deep(s(N)) :- deep(N), true, deep(N). fine(1).");
    for goal in [
        "grow(a)",
        "deep(_)",
        "X is 7 ** (7 ** 14)",
        "between(1, inf, X), assertz(n(X)), fail",
        "findall(X, between(1, inf, X), _)",
        "tab(100000000)",
        "length(X, _)",
    ] {
        let error = sandbox.query_error(goal);
        assert!(error.code == Code::LimitExceeded && error.details["limit"].is_string(), "{goal}: {error}");
        assert_eq!(sandbox.library.values("fine(X)"), "1");
    }
}
