% State machines: tests of every export.

relation(m, has_state, a).
relation(m, has_state, b).
relation(m, has_state, c).
relation(m, has_state, d).
relation(m, has_state, e).
relation(m, has_state, a).
attribute(a, state_type, initial).
attribute(d, state_type, terminal).
relation(a, transitions_to, b).
relation(a, transitions_to, c).
relation(b, transitions_to, c).
relation(c, transitions_to, b).
relation(c, transitions_to, d).
relation(a, transitions_to, b).
attribute(a, on, go).
attribute(c_b, on, back).
attribute(c_d, on, finish).
attribute(m, current_state, a).
attribute(m, current_state, c).
relation(m, visited, a).
relation(m, visited, c).
relation(m, visited, a).
relation(m, trace_step, s9).
relation(m, trace_step, s1).
attribute(s9, from_state, a).
attribute(s9, to_state, b).
attribute(s9, event, go).
attribute(s1, from_state, b).
attribute(s1, to_state, c).
relation(7, has_state, 1).
relation(1, transitions_to, 1).
relation(d, transitions_to, 1).
attribute(empty, machine_type, fsm).

test('machines are those with states or a type') :-
    fsm_machines([7, empty, m]).

test('a state is listed once') :-
    all(S, fsm_state(m, S), [a, b, c, d, e]).

test('a number is found by its spelling') :-
    fsm_state('7', '1'),
    \+ fsm_state('8', _),
    \+ fsm_state('no such', _).

test('the current state is the newest') :-
    all(S, fsm_current_state(m, S), [c]),
    \+ fsm_current_state(m, a).

test('initial and terminal states') :-
    all(S, fsm_initial_state(m, S), [a]),
    all(S, fsm_terminal_state(m, S), [d]).

test('an event is that of the transition, or of the state, or unspecified') :-
    all(F-E-T, fsm_transition(m, F, E, T), [a-go-b, a-go-c, b-unspecified-c, c-back-b, c-finish-d]).

test('reachability takes a step and ends on cycles') :-
    all(T, fsm_reachable(m, b, T), [b, c, d]),
    \+ fsm_reachable(m, a, a).

test('reachable states include the initial one') :-
    fsm_reachable_states(m, [a, b, c, d]),
    fsm_reachable_states(7, []).

test('one event with two targets is nondeterministic') :-
    all(S-E, fsm_nondeterministic_state(m, S, E), [a-go]),
    \+ fsm_deterministic(m),
    fsm_deterministic(7).

test('a terminal state is not dead') :-
    all(S, fsm_dead_state(m, S), [e]).

test('unreachable states') :-
    all(S, fsm_unreachable_state(m, S), [e]).

test('a machine under way is neither complete nor stuck') :-
    \+ fsm_complete(m),
    \+ fsm_stuck(m).

test('complete in a terminal state') :-
    with([attribute(m, current_state, d)], ( fsm_complete(m), \+ fsm_stuck(m) )).

test('stuck in a dead end') :-
    with([attribute(m, current_state, e)], ( fsm_stuck(m), all(M-S, fsm_stuck_at(M, S), [m-e]) )).

test('visited states come once') :-
    all(S, fsm_visited(m, S), [a, c]).

test('a trace keeps the order asserted') :-
    all(F-E-T, fsm_trace(m, F, E, T), [a-go-b, b-unspecified-c]),
    fsm_trace_length(m, 2),
    fsm_trace_length(7, 0).

test('only states on a cycle are cyclic') :-
    all(M-S, fsm_cycle(M, S), [7-1, m-b, m-c]),
    fsm_cycle(m, b),
    \+ fsm_cycle(m, a).

test('the shortest path') :-
    all(P, fsm_shortest_path(m, a, d, P), [[a, c, d]]),
    fsm_shortest_path(m, a, a, [a]),
    \+ fsm_shortest_path(m, d, a, _).

test('all paths repeat no state') :-
    fsm_all_paths(m, a, d, [[a, b, c, d], [a, c, d]]),
    fsm_all_paths(m, a, e, []).

test('validation lists every issue') :-
    fsm_validate(m, [dead_state(e), unreachable_state(e), nondeterministic(a, go), cycle(b), cycle(c)]),
    fsm_validate(empty, [no_initial_state, no_terminal_state]),
    \+ fsm_validate(typo, _).
