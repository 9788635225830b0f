% Many bound calls under negation: the packages that depend on nothing with an advisory.

:- dynamic package/1, requires/2, advisory/1.
:- table depends/2.

main :-
    forall(between(1, 20000, P), publish(P)),
    aggregate_all(count, safe(_), Count), write(Count), nl.

publish(P) :-
    assertz(package(P)),
    forall((member(D, [2, 3, 7]), Q is P // D, Q > 0), assertz(requires(P, Q))),
    ( P mod 97 =:= 0 -> assertz(advisory(P)) ; true ).

safe(P) :- package(P), \+ ( depends(P, Q), advisory(Q) ).

depends(P, Q) :- requires(P, Q).
depends(P, Q) :- requires(P, R), depends(R, Q).
