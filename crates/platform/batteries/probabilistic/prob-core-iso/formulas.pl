% Turns ground rules into one decision diagram for each atom: the worlds in whose least
% model the atom holds.
%
% Atoms and choices are numbered, and entry N of the array Program is
% entry(Atom, Bodies, Place, Visit, Diagram). The last three are bound as work proceeds;
% a choice uses only Place, the level of its first variable.

prob_diagrams(Rules, Atoms, Table, Diagrams, Count) :-
    prob_link(Rules, Atoms, Program, Roots),
    prob_order(Rules, Roots, Program),
    prob_solve(Roots, Program, Table, Diagrams, 2, Count).

prob_link(Rules, Atoms, Program, Roots) :-
    sort(Rules, Unique),
    prob_root_uses(Atoms, Roots, Uses, RuleUses),
    prob_rule_uses(Unique, RuleUses),
    keysort(Uses, Sorted),
    core_group_pairs(Sorted, Groups),
    prob_entries(Groups, 1, Entries),
    Program =.. [program|Entries].

prob_root_uses([], [], Uses, Uses).
prob_root_uses([Atom|Atoms], [pos(N)|Roots], [atom(Atom)-use(N)|Uses], Tail) :-
    prob_root_uses(Atoms, Roots, Uses, Tail).

prob_rule_uses([], []).
prob_rule_uses([Atom-Literals|Rules], [atom(Atom)-body(Body)|Uses]) :-
    prob_literal_uses(Literals, Body, Uses, Tail),
    prob_rule_uses(Rules, Tail).

prob_literal_uses([], [], Uses, Uses).
prob_literal_uses([Literal|Literals], [Linked|Body], [Use|Uses], Tail) :-
    prob_literal_use(Literal, Linked, Use),
    prob_literal_uses(Literals, Body, Uses, Tail).

prob_literal_use(pos(Atom), pos(N), atom(Atom)-use(N)).
prob_literal_use(neg(Atom), neg(N), atom(Atom)-use(N)).
prob_literal_use(pick(Choice, I, Weights), pick(N, I, Weights), choice(Choice)-use(N)).

prob_entries([], _, []).
prob_entries([Key-Uses|Groups], N, [entry(Name, Bodies, _, _, _)|Entries]) :-
    arg(1, Key, Name),
    prob_bodies(Uses, N, Bodies),
    Next is N + 1,
    prob_entries(Groups, Next, Entries).

prob_bodies([], _, []).
prob_bodies([Use|Uses], N, Bodies) :-
    ( Use = body(Body) -> Bodies = [Body|More] ; Use = use(N), Bodies = More ),
    prob_bodies(Uses, N, More).

% The order of variables decides the size of a diagram. Breadth first suits networks, whose
% frontier stays narrow. Depth first puts causes before effects, which suits conditional
% tables; those show themselves by negation or by choices among several heads.
prob_order(Rules, Roots, Program) :-
    (   member(_-Literals, Rules),
        member(Literal, Literals),
        ( Literal = neg(_) ; Literal = pick(_, _, [_, _|_]) )
    ->  prob_depth_first(Roots, Program, 0, _)
    ;   append(Roots, Tail, Queue),
        prob_breadth_first(Queue, Tail, Program, 0)
    ).

prob_depth_first([], _, Level, Level).
prob_depth_first([Literal|Literals], Program, Level0, Level) :-
    prob_place(Literal, Program, Level0, Level1, Below, []),
    prob_depth_first(Below, Program, Level1, Level2),
    prob_depth_first(Literals, Program, Level2, Level).

prob_breadth_first(Queue, Tail0, Program, Level0) :-
    (   var(Queue)
    ->  true
    ;   Queue = [Literal|Literals],
        prob_place(Literal, Program, Level0, Level, Tail0, Tail),
        prob_breadth_first(Literals, Tail, Program, Level)
    ).

prob_place(Literal, Program, Level0, Level, Below, Tail) :-
    arg(1, Literal, N),
    arg(N, Program, entry(_, Bodies, Place, _, _)),
    (   nonvar(Place)
    ->  Level = Level0, Below = Tail
    ;   Place = Level0,
        ( Literal = pick(_, _, Weights) -> length(Weights, Width) ; Width = 0 ),
        Level is Level0 + Width,
        prob_concatenate(Bodies, Below, Tail)
    ).

prob_concatenate([], Tail, Tail).
prob_concatenate([List|Lists], All, Tail) :-
    append(List, More, All),
    prob_concatenate(Lists, More, Tail).

prob_solve([], _, _, [], Count, Count).
prob_solve([pos(N)|Roots], Program, Table, [Diagram|Diagrams], Count0, Count) :-
    prob_descend([pos(N)], Program, Table, 0, _, walk(0, [], Count0), walk(_, _, Count1)),
    arg(N, Program, entry(_, _, _, _, Diagram)),
    prob_solve(Roots, Program, Table, Diagrams, Count1, Count).

% Tarjan's walk: each strongly connected component is settled after all that it rests on.
prob_descend([], _, _, Low, Low, Walk, Walk).
prob_descend([Literal|Literals], Program, Table, Low0, Low, Walk0, Walk) :-
    arg(1, Literal, N),
    arg(N, Program, entry(_, _, _, Visit, Diagram)),
    (   ( nonvar(Diagram) ; Literal = pick(_, _, _) )
    ->  Low1 = Low0, Walk1 = Walk0
    ;   nonvar(Visit)
    ->  Low1 is min(Low0, Visit), Walk1 = Walk0
    ;   prob_enter(N, Program, Table, Reached, Walk0, Walk1),
        Low1 is min(Low0, Reached)
    ),
    prob_descend(Literals, Program, Table, Low1, Low, Walk1, Walk).

% An atom joins the stack when it is left, so a component lists callees before callers.
prob_enter(N, Program, Table, Low, walk(Visit, Stack0, Count0), walk(Clock, Stack, Count)) :-
    arg(N, Program, entry(_, Bodies, _, Visit, Diagram)),
    Next is Visit + 1,
    prob_concatenate(Bodies, Literals, []),
    prob_descend(Literals, Program, Table, Next, Low,
                 walk(Next, Stack0, Count0), walk(Clock, Stack1, Count1)),
    (   Low < Visit
    ->  Stack = [Visit-N|Stack1], Count = Count1
    ;   prob_pop(Stack1, Visit, [N], Component, Stack),
        empty_assoc(Empty),
        (   Component = [_]
        ->  prob_any_body(Bodies, Program, Empty, Table, Diagram, Count1, Count)
        ;   prob_settle(Component, Program, Empty, Table, Count1, Count)
        )
    ).

prob_pop(Stack0, Visit, Component0, Component, Stack) :-
    (   Stack0 = [Later-N|Stack1], Later > Visit
    ->  prob_pop(Stack1, Visit, [N|Component0], Component, Stack)
    ;   Component = Component0, Stack = Stack0
    ).

% The least fixpoint, from "true in no world". Sweeps alternate in direction.
prob_settle(Component, Program, Guess0, Table, Count0, Count) :-
    prob_sweep(Component, Program, Table, Guess0, Guess, Changed, Count0, Count1),
    (   Changed == true
    ->  reverse(Component, Reversed),
        prob_settle(Reversed, Program, Guess, Table, Count1, Count)
    ;   maplist(prob_fix(Program, Guess), Component),
        Count = Count1
    ).

prob_sweep([], _, _, Guess, Guess, _, Count, Count).
prob_sweep([N|Ns], Program, Table, Guess0, Guess, Changed, Count0, Count) :-
    arg(N, Program, entry(_, Bodies, _, _, _)),
    prob_any_body(Bodies, Program, Guess0, Table, New, Count0, Count1),
    prob_guess(N, Guess0, Old),
    (   arg(1, Old, Id), arg(1, New, Id)
    ->  Guess1 = Guess0
    ;   Changed = true,
        put_assoc(N, Guess0, New, Guess1)
    ),
    prob_sweep(Ns, Program, Table, Guess1, Guess, Changed, Count1, Count).

prob_fix(Program, Guess, N) :-
    arg(N, Program, entry(_, _, _, _, Diagram)),
    prob_guess(N, Guess, Diagram).

prob_guess(N, Guess, Diagram) :-
    ( get_assoc(N, Guess, Known) -> Diagram = Known ; prob_false(Diagram) ).

prob_any_body(Bodies, Program, Guess, Table, Diagram, Count0, Count) :-
    prob_body_diagrams(Bodies, Program, Guess, Table, Diagrams, Count0, Count1),
    prob_combine(Diagrams, or, Table, Diagram, Count1, Count).

prob_body_diagrams([], _, _, _, [], Count, Count).
prob_body_diagrams([Body|Bodies], Program, Guess, Table, [Diagram|Diagrams], Count0, Count) :-
    prob_literal_diagrams(Body, Program, Guess, Table, Parts, Count0, Count1),
    prob_combine(Parts, and, Table, Diagram, Count1, Count2),
    prob_body_diagrams(Bodies, Program, Guess, Table, Diagrams, Count2, Count).

prob_literal_diagrams([], _, _, _, [], Count, Count).
prob_literal_diagrams([Literal|Literals], Program, Guess, Table, [Part|Parts], Count0, Count) :-
    arg(1, Literal, N),
    arg(N, Program, Entry),
    prob_literal_diagram(Literal, Entry, Guess, Table, Part, Count0, Count1),
    prob_literal_diagrams(Literals, Program, Guess, Table, Parts, Count1, Count).

prob_literal_diagram(pos(N), entry(_, _, _, _, Settled), Guess, _, Diagram, Count, Count) :-
    ( nonvar(Settled) -> Diagram = Settled ; prob_guess(N, Guess, Diagram) ).
prob_literal_diagram(neg(_), entry('$prob_some'(Goal), _, _, _, Settled), _, Table, Diagram, Count0, Count) :-
    (   nonvar(Settled)
    ->  prob_negate(Settled, Table, Diagram, Count0, Count)
    ;   throw(error(domain_error(negation_outside_cycles, \+ Goal), probability/2))
    ).
prob_literal_diagram(pick(_, I, Weights), entry(_, _, Level, _, _), _, Table, Diagram, Count0, Count) :-
    prob_alternative(I, Weights, 1.0, Level, Table, Diagram, Count0, Count).

% Alternative I is taken when the variables before it are false and its own is true. Each
% variable weighs its alternative's share of the probability that is left.
prob_alternative(I, [Weight|Weights], Left, Level, Table, Diagram, Count0, Count) :-
    (   Weight =:= 0 -> Share = 0.0
    ;   Weight >= Left * 0.999999999999999 -> Share = 1.0
    ;   Share is Weight / Left
    ),
    prob_false(False),
    (   I =:= 1
    ->  Low = False, prob_true(High), Count1 = Count0
    ;   Before is I - 1, Rest is Left - Weight, Below is Level + 1,
        High = False,
        prob_alternative(Before, Weights, Rest, Below, Table, Low, Count0, Count1)
    ),
    (   Share =:= 0 -> Diagram = Low, Count = Count1
    ;   Share =:= 1 -> Diagram = High, Count = Count1
    ;   prob_node(Level, Share, Low, High, Table, Diagram, Count1, Count)
    ).
