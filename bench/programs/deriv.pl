% Symbolic differentiation, four times over.

main :- forall(between(2, 3000, _), run(_)), run(D), size(D, Size), write(Size), nl.

run(D4) :- d((x + 1) * (x ^ 2 + 2) / log(x ^ 3 - sin(x)), x, D1), d(D1, x, D2), d(D2, x, D3), d(D3, x, D4).

d(U + V, X, DU + DV) :- !, d(U, X, DU), d(V, X, DV).
d(U - V, X, DU - DV) :- !, d(U, X, DU), d(V, X, DV).
d(U * V, X, DU * V + U * DV) :- !, d(U, X, DU), d(V, X, DV).
d(U / V, X, (DU * V - U * DV) / V ^ 2) :- !, d(U, X, DU), d(V, X, DV).
d(U ^ N, X, DU * N * U ^ M) :- !, integer(N), M is N - 1, d(U, X, DU).
d(-U, X, -DU) :- !, d(U, X, DU).
d(sin(U), X, cos(U) * DU) :- !, d(U, X, DU).
d(cos(U), X, -(sin(U) * DU)) :- !, d(U, X, DU).
d(log(U), X, DU / U) :- !, d(U, X, DU).
d(X, X, 1) :- !.
d(_, _, 0).

size(Term, Size) :- Term =.. [_|Args], sizes(Args, 1, Size).

sizes([], Size, Size).
sizes([A|As], Size0, Size) :- size(A, S), Size1 is Size0 + S, sizes(As, Size1, Size).
