% (1 + x + y + z)^12, on sparse polynomials nested by variable.

main :- forall(between(2, 220, _), run(_)), run(R), write(R), nl.

run(Sum) :-
    add(poly(x, [0-1, 1-1]), poly(y, [1-1]), P), add(P, poly(z, [1-1]), Q),
    power(12, Q, R), at_one(R, Sum).

add(poly(V, As), poly(V, Bs), poly(V, Cs)) :- !, add_terms(As, Bs, Cs).
add(poly(V, As), B, poly(V, Cs)) :- outer(V, B), !, add_terms(As, [0-B], Cs).
add(A, poly(V, Bs), poly(V, Cs)) :- !, add_terms([0-A], Bs, Cs).
add(A, B, C) :- C is A + B.

outer(V, poly(W, _)) :- !, V @< W.
outer(_, _).

add_terms([], Bs, Bs) :- !.
add_terms(As, [], As) :- !.
add_terms([E-A|As], [E-B|Bs], [E-C|Cs]) :- !, add(A, B, C), add_terms(As, Bs, Cs).
add_terms([E-A|As], [F-B|Bs], [E-A|Cs]) :- E < F, !, add_terms(As, [F-B|Bs], Cs).
add_terms(As, [B|Bs], [B|Cs]) :- add_terms(As, Bs, Cs).

mul(poly(V, As), poly(V, Bs), poly(V, Cs)) :- !, mul_terms(As, Bs, Cs).
mul(poly(V, As), B, poly(V, Cs)) :- outer(V, B), !, scale(As, 0-B, Cs).
mul(A, poly(V, Bs), poly(V, Cs)) :- !, scale(Bs, 0-A, Cs).
mul(A, B, C) :- C is A * B.

mul_terms([], _, []).
mul_terms([A|As], Bs, Cs) :- scale(Bs, A, First), mul_terms(As, Bs, Rest), add_terms(First, Rest, Cs).

scale([], _, []).
scale([E-A|As], F-B, [G-C|Cs]) :- G is E + F, mul(A, B, C), scale(As, F-B, Cs).

power(0, _, 1) :- !.
power(N, P, R) :- N mod 2 =:= 0, !, M is N // 2, power(M, P, Q), mul(Q, Q, R).
power(N, P, R) :- M is N - 1, power(M, P, Q), mul(P, Q, R).

at_one(poly(_, Terms), Sum) :- !, sum_terms(Terms, 0, Sum).
at_one(N, N).

sum_terms([], Sum, Sum).
sum_terms([_-A|As], Sum0, Sum) :- at_one(A, N), Sum1 is Sum0 + N, sum_terms(As, Sum1, Sum).
