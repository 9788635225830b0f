% Andersen's points-to analysis with fields, on a generated program.

:- dynamic new/2, assign/2, load/3, store/3.
:- table points_to/2, field/3.

main :-
    forall(between(0, 449, V), statement(V)),
    aggregate_all(count, points_to(_, _), Count), write(Count), nl.

statement(V) :-
    A is (V * 17 + 5) mod 449, B is (V * V + 11) mod 443, F is V mod 7,
    ( V mod 6 =:= 0 -> assertz(new(V, V)) ; assertz(assign(V, A)) ),
    ( V mod 4 =:= 1 -> assertz(assign(V, B)) ; true ),
    ( V mod 5 =:= 2 -> assertz(load(V, B, F)) ; true ),
    ( V mod 5 =:= 3 -> assertz(store(B, F, A)) ; true ).

points_to(V, H) :- new(V, H).
points_to(V, H) :- assign(V, W), points_to(W, H).
points_to(V, H) :- load(V, Base, F), points_to(Base, B), field(B, F, H).

field(B, F, H) :- store(Base, F, W), points_to(Base, B), points_to(W, H).
