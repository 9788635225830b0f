%% Battery: fsm v1.0.0
%% Title: State machines
%% Requires: (nothing)
%% Tags: state machine, workflow, graph
%% Description: Reachability, dead ends, cycles, paths and traces of finite state machines.

:- use_module(library(assoc)).

battery_module(fsm, '1.0.0', auto).

battery_export(fsm, 'fsm_machines/1',
    'fsm_machines(Machines) — every machine, sorted.').
battery_export(fsm, 'fsm_state/2',
    'fsm_state(Machine, State) — State is one of the machine''s. A name stored as a number is also found as an atom, \
and the reverse.').
battery_export(fsm, 'fsm_current_state/2',
    'fsm_current_state(Machine, State) — the newest current_state.').
battery_export(fsm, 'fsm_initial_state/2',
    'fsm_initial_state(Machine, State) — a state in which the machine may start.').
battery_export(fsm, 'fsm_terminal_state/2',
    'fsm_terminal_state(Machine, State) — a state in which the machine is done.').
battery_export(fsm, 'fsm_transition/4',
    'fsm_transition(Machine, From, Event, To) — a transition. One to a state that only other machines have is not \
this machine''s.').
battery_export(fsm, 'fsm_reachable/3',
    'fsm_reachable(Machine, From, To) — one or more transitions lead from From to To; once for each pair.').
battery_export(fsm, 'fsm_reachable_states/2',
    'fsm_reachable_states(Machine, States) — the initial states and all that they lead to, sorted.').
battery_export(fsm, 'fsm_deterministic/1',
    'fsm_deterministic(Machine) — no event leads from one state to two.').
battery_export(fsm, 'fsm_nondeterministic_state/3',
    'fsm_nondeterministic_state(Machine, State, Event) — Event leads from State to more than one state.').
battery_export(fsm, 'fsm_dead_state/2',
    'fsm_dead_state(Machine, State) — State is not terminal and has no way out.').
battery_export(fsm, 'fsm_unreachable_state/2',
    'fsm_unreachable_state(Machine, State) — no initial state leads to State.').
battery_export(fsm, 'fsm_complete/1',
    'fsm_complete(Machine) — the current state is terminal.').
battery_export(fsm, 'fsm_stuck/1',
    'fsm_stuck(Machine) — the current state is a dead end.').
battery_export(fsm, 'fsm_stuck_at/2',
    'fsm_stuck_at(Machine, State) — the current state is the dead end State.').
battery_export(fsm, 'fsm_visited/2',
    'fsm_visited(Machine, State) — the machine is recorded as having been in State.').
battery_export(fsm, 'fsm_trace/4',
    'fsm_trace(Machine, From, Event, To) — the recorded steps, oldest first.').
battery_export(fsm, 'fsm_trace_length/2',
    'fsm_trace_length(Machine, Count) — how many steps are recorded.').
battery_export(fsm, 'fsm_cycle/2',
    'fsm_cycle(Machine, State) — State leads back to itself.').
battery_export(fsm, 'fsm_shortest_path/4',
    'fsm_shortest_path(Machine, From, To, Path) — a shortest list of states from From to To, both included.').
battery_export(fsm, 'fsm_all_paths/4',
    'fsm_all_paths(Machine, From, To, Paths) — every path from From to To that repeats no state. There can be \
exponentially many.').
battery_export(fsm, 'fsm_validate/2',
    'fsm_validate(Machine, Issues) — a list of no_initial_state, no_terminal_state, dead_state(S), \
unreachable_state(S), nondeterministic(S, Event) and cycle(S). Fails for an unknown machine.').

battery_input(fsm, machine, relation(has_state), ref(state), key, 'One fact for each state.').
battery_input(fsm, machine, attribute(machine_type), enum([fsm]), key, 'Marks a machine that has no states yet.').
battery_input(fsm, machine, attribute(current_state), ref(state), optional, 'Where the machine is now.').
battery_input(fsm, machine, relation(visited), ref(state), optional, 'A state that it has been in.').
battery_input(fsm, machine, relation(trace_step), ref(step), optional, 'Its steps, in the order asserted.').
battery_input(fsm, state, relation(transitions_to), ref(state), optional, 'One fact for each transition.').
battery_input(fsm, state, attribute(on), atom, default(unspecified),
    'An event on which the state is left. On the subject <from>_<to>, the event of that transition alone.').
battery_input(fsm, state, attribute(state_type), enum([initial, terminal]), optional, 'A state may be both.').
battery_input(fsm, step, attribute(from_state), ref(state), required, 'The state that was left.').
battery_input(fsm, step, attribute(to_state), ref(state), required, 'The state that was entered.').
battery_input(fsm, step, attribute(event), atom, default(unspecified), 'What caused the step.').

fsm_machines(Machines) :-
    findall(M, ( relation(M, has_state, _) ; attribute(M, machine_type, fsm) ), All),
    sort(All, Machines).

fsm_state(Name, State) :- fsm_machine(Name, M), fsm_own_state(M, State, _).

fsm_current_state(Name, State) :- fsm_machine(Name, M), core_newest(M, current_state, State).

fsm_initial_state(Name, State) :- fsm_typed_state(Name, initial, State).

fsm_terminal_state(Name, State) :- fsm_typed_state(Name, terminal, State).

fsm_transition(Name, From, Event, To) :-
    fsm_machine(Name, M),
    fsm_own_state(M, From, S),
    fsm_move(M, S, Event, To).

fsm_reachable(Name, From, To) :-
    fsm_machine(Name, M),
    fsm_own_state(M, From, S),
    findall(Next, fsm_next(M, S, Next), Starts),
    fsm_spread(forward(M), Starts, Reached),
    ( nonvar(To) -> get_assoc(To, Reached, _) ; assoc_to_keys(Reached, States), member(To, States) ).

fsm_reachable_states(Name, States) :-
    fsm_machine(Name, M),
    fsm_live(M, Reached),
    assoc_to_keys(Reached, States).

fsm_deterministic(Name) :- fsm_machine(Name, M), \+ fsm_nondeterministic_state(M, _, _).

fsm_nondeterministic_state(Name, State, Event) :-
    fsm_machine(Name, M),
    fsm_own_state(M, State, S),
    setof(To, fsm_move(M, S, Event, To), [_, _|_]).

fsm_dead_state(Name, State) :-
    fsm_machine(Name, M),
    fsm_own_state(M, State, S),
    fsm_dead_end(M, S).

fsm_unreachable_state(Name, State) :-
    fsm_machine(Name, M),
    fsm_live(M, Reached),
    fsm_own_state(M, State, S),
    \+ get_assoc(S, Reached, _).

fsm_complete(Name) :- fsm_current_state(Name, S), once(attribute(S, state_type, terminal)).

fsm_stuck(Name) :- fsm_stuck_at(Name, _).

fsm_stuck_at(Name, State) :-
    fsm_machine(Name, M),
    core_newest(M, current_state, State),
    fsm_dead_end(M, State).

fsm_visited(Name, State) :-
    fsm_machine(Name, M),
    setof(S, relation(M, visited, S), States),
    member(State, States).

fsm_trace(Name, From, Event, To) :-
    fsm_machine(Name, M),
    relation(M, trace_step, Step),
    core_newest(Step, from_state, From),
    core_newest(Step, to_state, To),
    core_newest(Step, event, unspecified, Event).

fsm_trace_length(Name, Count) :-
    fsm_machine(Name, M),
    findall(Step, relation(M, trace_step, Step), Steps),
    length(Steps, Count).

fsm_cycle(Name, State) :-
    fsm_machine(Name, M),
    (   nonvar(State)
    ->  fsm_own_state(M, State, S), fsm_reachable(M, S, S)
    ;   fsm_cyclic_states(M, States), member(State, States)
    ).

fsm_shortest_path(Name, From, To, Path) :-
    fsm_machine(Name, M),
    fsm_own_state(M, From, S),
    fsm_spread(forward(M), [S], Reached),
    ( nonvar(To) -> true ; assoc_to_keys(Reached, States), member(To, States) ),
    get_assoc(To, Reached, Backwards),
    reverse(Backwards, Path).

fsm_all_paths(Name, From, To, Paths) :-
    fsm_machine(Name, M),
    fsm_own_state(M, From, S),
    fsm_own_state(M, To, Goal),
    fsm_spread(backward(M), [Goal], Useful),
    findall(Path, fsm_path(M, S, Goal, Useful, Path), Paths).

fsm_validate(Name, Issues) :- fsm_machine(Name, M), findall(Issue, fsm_issue(M, Issue), Issues).

fsm_issue(M, no_initial_state) :- \+ fsm_initial_state(M, _).
fsm_issue(M, no_terminal_state) :- \+ fsm_terminal_state(M, _).
fsm_issue(M, dead_state(S)) :- fsm_dead_state(M, S).
fsm_issue(M, unreachable_state(S)) :- fsm_unreachable_state(M, S).
fsm_issue(M, nondeterministic(S, Event)) :- fsm_nondeterministic_state(M, S, Event).
fsm_issue(M, cycle(S)) :- fsm_cycle(M, S).

% Each of these takes a name as the caller spells it, and gives it as it is stored.
fsm_machine(Name, M) :-
    (   var(Name)
    ->  fsm_machines(Machines), member(M, Machines), Name = M
    ;   once(( fsm_spelling(Name, M), ( relation(M, has_state, _) ; attribute(M, machine_type, fsm) ) ))
    ).

fsm_own_state(M, Name, State) :-
    (   var(Name)
    ->  findall(S, relation(M, has_state, S), All), core_unique(All, States), member(State, States), Name = State
    ;   once(( fsm_spelling(Name, State), relation(M, has_state, State) ))
    ).

fsm_spelling(Name, Name).
fsm_spelling(Name, Atom) :- atomic(Name), \+ atom(Name), fsm_codes(Name, Codes), atom_codes(Atom, Codes).
fsm_spelling(Name, Number) :-
    atom(Name),
    atom_codes(Name, Codes),
    catch(number_codes(Number, Codes), error(syntax_error(_), _), fail).

fsm_codes(Name, Codes) :- ( number(Name) -> number_codes(Name, Codes) ; atom_codes(Name, Codes) ).

fsm_typed_state(Name, Type, State) :-
    fsm_machine(Name, M),
    fsm_own_state(M, State, S),
    once(attribute(S, state_type, Type)).

fsm_next(M, From, To) :-
    setof(S, relation(From, transitions_to, S), States),
    member(To, States),
    ( relation(M, has_state, To) -> true ; \+ relation(_, has_state, To) ).

fsm_move(M, From, Event, To) :-
    fsm_next(M, From, To),
    (   fsm_edge(From, To, Edge), setof(E, attribute(Edge, on, E), Events) -> true
    ;   setof(E, attribute(From, on, E), Events) -> true
    ;   Events = [unspecified]
    ),
    member(Event, Events).

fsm_edge(From, To, Edge) :-
    atomic(From), atomic(To),
    fsm_codes(From, Left), fsm_codes(To, Right),
    append(Left, [0'_|Right], Codes),
    atom_codes(Edge, Codes).

fsm_dead_end(M, State) :- \+ attribute(State, state_type, terminal), \+ fsm_next(M, State, _).

fsm_live(M, Reached) :-
    findall(S, fsm_initial_state(M, S), Starts),
    fsm_spread(forward(M), Starts, Reached).

fsm_neighbour(forward(M), State, Next) :- fsm_next(M, State, Next).
fsm_neighbour(backward(M), State, Earlier) :-
    relation(Earlier, transitions_to, State),
    once(relation(M, has_state, Earlier)).

% Breadth first. Reached maps each state to a shortest path to it, last state first.
fsm_spread(Way, Starts, Reached) :-
    empty_assoc(None),
    fsm_enqueue(Starts, [], Queue, End, None, Seen),
    fsm_drain(Queue, End, Way, Seen, Reached).

fsm_drain(Queue, End, Way, Seen0, Seen) :-
    (   Queue == End
    ->  Seen = Seen0
    ;   Queue = [Path|Rest], Path = [State|_],
        findall(Next, fsm_neighbour(Way, State, Next), States),
        fsm_enqueue(States, Path, End, NewEnd, Seen0, Seen1),
        fsm_drain(Rest, NewEnd, Way, Seen1, Seen)
    ).

fsm_enqueue([], _, End, End, Seen, Seen).
fsm_enqueue([State|States], Path, Queue, End, Seen0, Seen) :-
    (   get_assoc(State, Seen0, _)
    ->  Queue = Rest, Seen1 = Seen0
    ;   Queue = [[State|Path]|Rest], put_assoc(State, Seen0, [State|Path], Seen1)
    ),
    fsm_enqueue(States, Path, Rest, End, Seen1, Seen).

% Useful holds the states that lead to Goal. Those on the path so far are marked as used.
fsm_path(M, State, Goal, Useful, [State|Path]) :-
    get_assoc(State, Useful, [_|_]),
    (   State == Goal
    ->  Path = []
    ;   put_assoc(State, Useful, used, Left), fsm_next(M, State, Next), fsm_path(M, Next, Goal, Left, Path)
    ).

% Kosaraju's two passes find the strongly connected components in one sweep each.
fsm_cyclic_states(M, Cyclic) :-
    findall(S, relation(M, has_state, S), States),
    empty_assoc(None),
    fsm_descend(States, backward(M), None, _, [], Order),
    fsm_components(Order, M, None, Found),
    sort(Found, Cyclic).

fsm_components([], _, _, []).
fsm_components([State|States], M, Seen0, Cyclic) :-
    fsm_descend([State], forward(M), Seen0, Seen, [], Reached),
    findall(S, ( member(S, Reached), once(relation(M, has_state, S)) ), Component),
    (   ( Component = [_, _|_] ; Component = [Only], relation(Only, transitions_to, Only) )
    ->  append(Component, Rest, Cyclic)
    ;   Cyclic = Rest
    ),
    fsm_components(States, M, Seen, Rest).

% Depth first. The state that is finished last comes first.
fsm_descend([], _, Seen, Seen, Order, Order).
fsm_descend([State|States], Way, Seen0, Seen, Order0, Order) :-
    (   get_assoc(State, Seen0, _)
    ->  fsm_descend(States, Way, Seen0, Seen, Order0, Order)
    ;   put_assoc(State, Seen0, true, Seen1),
        findall(Next, fsm_neighbour(Way, State, Next), Below),
        fsm_descend(Below, Way, Seen1, Seen2, Order0, Order1),
        fsm_descend(States, Way, Seen2, Seen, [State|Order1], Order)
    ).
