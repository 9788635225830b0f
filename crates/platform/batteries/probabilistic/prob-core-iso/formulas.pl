% Weighs a program by one decision diagram for each atom: the worlds in whose least model
% the atom holds. It takes any recursion, which the sweep of worlds.pl does not.
%
% An entry's Work is work(Place, Diagram). Place is the level of a choice's first variable.

prob_weigh_diagrams(Rules, [Observed|Roots], Program, Components, Total, Parts) :-
    prob_table(Table),
    prob_order(Rules, [Observed|Roots], Program),
    foldl(prob_solve(Program, Table), Components, 2, Count),
    prob_diagram(Observed, Program, Worlds),
    prob_weight_of(Worlds, Total),
    foldl(prob_joint(Worlds, Program, Table), Roots, Parts, Count, _).

prob_joint(Worlds, Program, Table, Root, Part, Count0, Count) :-
    prob_diagram(Root, Program, Diagram),
    prob_apply(and, Diagram, Worlds, Table, Both, Count0, Count),
    ( prob_false(Diagram) -> Part = impossible ; arg(6, Both, Part) ).

prob_diagram(pos(N), Program, Diagram) :- arg(N, Program, entry(_, _, _, _, work(_, Diagram))).

prob_weight_of(Diagram, Weight) :- ( prob_false(Diagram) -> Weight = impossible ; arg(6, Diagram, Weight) ).

prob_solve(Program, Table, Members, Count0, Count) :-
    empty_assoc(Empty),
    (   Members = [N]
    ->  arg(N, Program, entry(_, Bodies, _, _, work(_, Diagram))),
        prob_any_body(Bodies, Program, Empty, Table, Diagram, Count0, Count)
    ;   prob_settle(Members, Program, Empty, Table, Count0, Count)
    ).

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
    arg(N, Program, entry(_, Bodies, _, _, work(Place, _))),
    (   nonvar(Place)
    ->  Level = Level0, Below = Tail
    ;   Place = Level0,
        ( Literal = pick(_, _, Weights) -> length(Weights, Width) ; Width = 0 ),
        Level is Level0 + Width,
        prob_concatenate(Bodies, Below, Tail)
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
    arg(N, Program, entry(_, _, _, _, work(_, Diagram))),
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

prob_literal_diagram(pos(N), entry(_, _, _, _, work(_, Settled)), Guess, _, Diagram, Count, Count) :-
    ( nonvar(Settled) -> Diagram = Settled ; prob_guess(N, Guess, Diagram) ).
prob_literal_diagram(neg(_), entry(_, _, _, _, work(_, Settled)), _, Table, Diagram, Count0, Count) :-
    prob_negate(Settled, Table, Diagram, Count0, Count).
prob_literal_diagram(pick(_, I, Weights), entry(_, _, _, _, work(Level, _)), _, Table, Diagram, Count0, Count) :-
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
