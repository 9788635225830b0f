% Numbers the atoms and choices of the ground rules, and finds their cycles.
%
% Entry N of the array Program is entry(Name, Bodies, Visit, Component, Work). Component is
% component(Id, Height, Members), and Work is left free for whatever weighs the program.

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

% Tarjan's walk. Each strongly connected component comes after all that it rests on.
prob_components(Roots, Program, Components) :-
    prob_descend(Roots, Program, 0, _, 0, _, walk(0, [], Components), walk(_, _, [])).

prob_descend([], _, Low, Low, Height, Height, Walk, Walk).
prob_descend([Literal|Literals], Program, Low0, Low, Height0, Height, Walk0, Walk) :-
    arg(1, Literal, N),
    arg(N, Program, entry(Name, _, Visit, Component, _)),
    (   var(Visit)
    ->  prob_enter(N, Program, Reached, Below, Walk0, Walk1)
    ;   Reached = Visit, Below = 0, Walk1 = Walk0
    ),
    (   nonvar(Component)
    ->  arg(2, Component, Under), Low1 = Low0, Height1 is max(Height0, Under + 1)
    ;   Literal = neg(_)
    ->  arg(1, Name, Goal),
        throw(error(domain_error(negation_outside_cycles, \+ Goal), probability/2))
    ;   Low1 is min(Low0, Reached), Height1 is max(Height0, Below)
    ),
    prob_descend(Literals, Program, Low1, Low, Height1, Height, Walk1, Walk).

% An atom joins the stack when it is left, so a component lists callees before callers.
prob_enter(N, Program, Low, Height, walk(Visit, Stack0, Found0), walk(Clock, Stack, Found)) :-
    arg(N, Program, entry(_, Bodies, Visit, _, _)),
    Next is Visit + 1,
    prob_concatenate(Bodies, Literals, []),
    prob_descend(Literals, Program, Next, Low, 0, Height,
                 walk(Next, Stack0, Found0), walk(Clock, Stack1, Found1)),
    (   Low < Visit
    ->  Stack = [Visit-N|Stack1], Found = Found1
    ;   prob_pop(Stack1, Visit, [N], Members, Stack),
        prob_join(Members, Program, component(Visit, Height, Members)),
        Found1 = [Members|Found]
    ).

prob_pop(Stack0, Visit, Members0, Members, Stack) :-
    (   Stack0 = [Later-N|Stack1], Later > Visit
    ->  prob_pop(Stack1, Visit, [N|Members0], Members, Stack)
    ;   Members = Members0, Stack = Stack0
    ).

prob_join([], _, _).
prob_join([N|Members], Program, Component) :-
    arg(N, Program, entry(_, _, _, Component, _)),
    prob_join(Members, Program, Component).

prob_concatenate([], Tail, Tail).
prob_concatenate([List|Lists], All, Tail) :-
    append(List, More, All),
    prob_concatenate(Lists, More, Tail).
