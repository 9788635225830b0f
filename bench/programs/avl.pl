% Insertion and lookup in an AVL tree.

main :- forall(between(2, 20, _), run(_)), run(R), write(R), nl.

run(Height-Sum) :- fill(5000, 1, nil, Tree), height(Tree, Height), total(5000, 1, Tree, 0, Sum).

next(Key, Next) :- Next is Key * 48271 mod 2147483647.

fill(0, _, Tree, Tree) :- !.
fill(N, Key, Tree0, Tree) :- insert(Tree0, Key, N, Tree1), next(Key, Next), M is N - 1, fill(M, Next, Tree1, Tree).

total(0, _, _, Sum, Sum) :- !.
total(N, Key, Tree, Sum0, Sum) :-
    lookup(Tree, Key, Value), Sum1 is Sum0 + Value, next(Key, Next), M is N - 1, total(M, Next, Tree, Sum1, Sum).

lookup(t(K, V, _, L, R), Key, Value) :-
    ( Key < K -> lookup(L, Key, Value) ; Key > K -> lookup(R, Key, Value) ; Value = V ).

insert(nil, Key, Value, t(Key, Value, 1, nil, nil)).
insert(t(K, V, H, L, R), Key, Value, Tree) :- compare(Order, Key, K), insert(Order, t(K, V, H, L, R), Key, Value, Tree).

insert(=, t(K, _, H, L, R), _, Value, t(K, Value, H, L, R)).
insert(<, t(K, V, _, L0, R), Key, Value, Tree) :- insert(L0, Key, Value, L), balance(K, V, L, R, Tree).
insert(>, t(K, V, _, L, R0), Key, Value, Tree) :- insert(R0, Key, Value, R), balance(K, V, L, R, Tree).

height(nil, 0).
height(t(_, _, H, _, _), H).

node(K, V, L, R, t(K, V, H, L, R)) :- height(L, A), height(R, B), H is max(A, B) + 1.

balance(K, V, L, R, Tree) :-
    height(L, A), height(R, B),
    (   A > B + 1 -> rotate_right(K, V, L, R, Tree)
    ;   B > A + 1 -> rotate_left(K, V, L, R, Tree)
    ;   node(K, V, L, R, Tree)
    ).

rotate_right(K, V, t(LK, LV, _, A, B), R, Tree) :-
    height(A, HA), height(B, HB),
    (   HA >= HB -> node(K, V, B, R, Right), node(LK, LV, A, Right, Tree)
    ;   B = t(BK, BV, _, C, D), node(LK, LV, A, C, Left), node(K, V, D, R, Right), node(BK, BV, Left, Right, Tree)
    ).

rotate_left(K, V, L, t(RK, RV, _, A, B), Tree) :-
    height(A, HA), height(B, HB),
    (   HB >= HA -> node(K, V, L, A, Left), node(RK, RV, Left, B, Tree)
    ;   A = t(AK, AV, _, C, D), node(K, V, L, C, Left), node(RK, RV, D, B, Right), node(AK, AV, Left, Right, Tree)
    ).
