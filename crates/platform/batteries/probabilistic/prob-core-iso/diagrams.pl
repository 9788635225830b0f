% Shared, reduced, ordered binary decision diagrams, counted as they are built.
%
% A diagram is node(Id, Level, Weight, Low, High, Probability), where Weight is the chance
% that the variable at Level is true. Equal formulas have equal ids. Count is the next id.
% Table is a hash table that grows by binding its variables, so it needs no side effect.

prob_false(node(0, leaf, 0.0, none, none, 0.0)).
prob_true(node(1, leaf, 1.0, none, none, 1.0)).

prob_table(Table) :- functor(Table, slots, 64).

% Value is what the key (A, B, C) holds, or a variable to bind if the key is new.
prob_slot(Table, A, B, C, Value) :-
    Hash is (A * 12289 + B * 769 + C * 97) mod 262139,
    I is (Hash /\ 63) + 1, J is ((Hash >> 6) /\ 63) + 1, K is (Hash >> 12) + 1,
    arg(I, Table, Middle),
    ( var(Middle) -> functor(Middle, slots, 64) ; true ),
    arg(J, Middle, Inner),
    ( var(Inner) -> functor(Inner, slots, 64) ; true ),
    arg(K, Inner, Chain),
    prob_chain(Chain, A, B, C, Value).

prob_chain(link(A0, B0, C0, Held, Next), A, B, C, Value) :-
    (   A0 = A, B0 = B, C0 = C
    ->  Value = Held
    ;   prob_chain(Next, A, B, C, Value)
    ).

prob_node(Level, Weight, Low, High, Table, Node, Count0, Count) :-
    Low = node(LowId, _, _, _, _, IfFalse),
    High = node(HighId, _, _, _, _, IfTrue),
    (   LowId =:= HighId
    ->  Node = Low, Count = Count0
    ;   prob_slot(Table, LowId, HighId, Level, Held),
        (   var(Held)
        ->  P is Weight * IfTrue + (1 - Weight) * IfFalse,
            Held = node(Count0, Level, Weight, Low, High, P),
            Count is Count0 + 1
        ;   Count = Count0
        ),
        Node = Held
    ).

% Joins from the deepest diagram up, so that independent parts cost their own size only.
prob_combine(Diagrams, Operation, Table, Diagram, Count0, Count) :-
    maplist(prob_by_depth, Diagrams, Pairs),
    keysort(Pairs, Sorted),
    ( Operation == and -> prob_true(Unit) ; prob_false(Unit) ),
    prob_fold(Sorted, Operation, Table, Unit, Diagram, Count0, Count).

prob_by_depth(Diagram, Key-Diagram) :-
    arg(2, Diagram, Level),
    ( Level == leaf -> Key = 1 ; Key is -Level ).

prob_fold([], _, _, Diagram, Diagram, Count, Count).
prob_fold([_-Part|Parts], Operation, Table, Diagram0, Diagram, Count0, Count) :-
    prob_apply(Operation, Part, Diagram0, Table, Diagram1, Count0, Count1),
    prob_fold(Parts, Operation, Table, Diagram1, Diagram, Count1, Count).

% Operation is `and` or `or`. Results are kept under negative levels, which no node has.
prob_apply(Operation, F, G, Table, Result, Count0, Count) :-
    F = node(FId, _, _, _, _, _),
    G = node(GId, _, _, _, _, _),
    (   FId =< GId
    ->  prob_apply_ordered(Operation, FId, GId, F, G, Table, Result, Count0, Count)
    ;   prob_apply_ordered(Operation, GId, FId, G, F, Table, Result, Count0, Count)
    ).

prob_apply_ordered(and, FId, GId, F, G, Table, Result, Count0, Count) :-
    (   FId =:= 0 -> Result = F, Count = Count0
    ;   FId =:= 1 -> Result = G, Count = Count0
    ;   FId =:= GId -> Result = G, Count = Count0
    ;   prob_slot(Table, FId, GId, -1, Held),
        prob_expand(Held, and, F, G, Table, Count0, Count),
        Result = Held
    ).
prob_apply_ordered(or, FId, GId, F, G, Table, Result, Count0, Count) :-
    (   FId =:= 0 -> Result = G, Count = Count0
    ;   FId =:= 1 -> Result = F, Count = Count0
    ;   FId =:= GId -> Result = G, Count = Count0
    ;   prob_slot(Table, FId, GId, -2, Held),
        prob_expand(Held, or, F, G, Table, Count0, Count),
        Result = Held
    ).

prob_expand(Held, Operation, F, G, Table, Count0, Count) :-
    (   nonvar(Held)
    ->  Count = Count0
    ;   F = node(_, FLevel, FWeight, FLow, FHigh, _),
        G = node(_, GLevel, GWeight, GLow, GHigh, _),
        (   FLevel < GLevel
        ->  Level = FLevel, Weight = FWeight, F0 = FLow, F1 = FHigh, G0 = G, G1 = G
        ;   FLevel > GLevel
        ->  Level = GLevel, Weight = GWeight, F0 = F, F1 = F, G0 = GLow, G1 = GHigh
        ;   Level = FLevel, Weight = FWeight, F0 = FLow, F1 = FHigh, G0 = GLow, G1 = GHigh
        ),
        prob_apply(Operation, F0, G0, Table, Low, Count0, Count1),
        prob_apply(Operation, F1, G1, Table, High, Count1, Count2),
        prob_node(Level, Weight, Low, High, Table, Held, Count2, Count)
    ).

prob_negate(node(Id, Level, Weight, Low, High, _), Table, Result, Count0, Count) :-
    (   Id =:= 0 -> prob_true(Result), Count = Count0
    ;   Id =:= 1 -> prob_false(Result), Count = Count0
    ;   prob_slot(Table, Id, 0, -3, Held),
        (   nonvar(Held)
        ->  Count = Count0
        ;   prob_negate(Low, Table, NotLow, Count0, Count1),
            prob_negate(High, Table, NotHigh, Count1, Count2),
            prob_node(Level, Weight, NotLow, NotHigh, Table, Held, Count2, Count)
        ),
        Result = Held
    ).
