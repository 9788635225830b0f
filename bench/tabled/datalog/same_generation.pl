% Cousins of any degree in a family tree.

:- dynamic parent/2.
:- table same_generation/2.

main :-
    forall(between(1, 1500, Child), (Parent is (Child - 1) // 3, assertz(parent(Child, Parent)))),
    aggregate_all(count, same_generation(_, _), Count), write(Count), nl.

same_generation(X, Y) :- parent(X, P), parent(Y, P), X \== Y.
same_generation(X, Y) :- parent(X, P), same_generation(P, Q), parent(Y, Q).
