% A tautology checker: rewrite to if-then-else form by lemmas, then split on cases.

main :- forall(between(2, 40, _), run(_)), run(R), write(R), nl.

run(Verdict) :-
    X = f(plus(plus(a, b), plus(c, zero))),
    Y = f(times(times(a, b), plus(c, d))),
    Z = f(reverse(append(append(a, b), nil))),
    U = equal(plus(a, b), difference(x, y)),
    W = less(remainder(a, b), member(a, length(b))),
    rewrite(implies(and(implies(X, Y), and(implies(Y, Z), and(implies(Z, U), implies(U, W)))), implies(X, W)), Form),
    ( tautology(Form, [], []) -> Verdict = proved ; Verdict = open ).

rewrite(Atom, Atom) :- atomic(Atom), !.
rewrite(Old, New) :-
    functor(Old, Name, Arity), functor(Mid, Name, Arity),
    rewrite_args(Arity, Old, Mid),
    ( lemma(Mid, Next) -> rewrite(Next, New) ; New = Mid ).

rewrite_args(0, _, _) :- !.
rewrite_args(N, Old, Mid) :- arg(N, Old, A), arg(N, Mid, B), rewrite(A, B), M is N - 1, rewrite_args(M, Old, Mid).

lemma(and(P, Q), if(P, if(Q, t, f), f)).
lemma(or(P, Q), if(P, t, if(Q, t, f))).
lemma(not(P), if(P, f, t)).
lemma(implies(P, Q), if(P, if(Q, t, f), t)).
lemma(if(if(A, B, C), D, E), if(A, if(B, D, E), if(C, D, E))).
lemma(plus(plus(X, Y), Z), plus(X, plus(Y, Z))).
lemma(plus(X, zero), X).
lemma(times(X, plus(Y, Z)), plus(times(X, Y), times(X, Z))).
lemma(times(times(X, Y), Z), times(X, times(Y, Z))).
lemma(append(append(X, Y), Z), append(X, append(Y, Z))).
lemma(reverse(append(X, Y)), append(reverse(Y), reverse(X))).
lemma(difference(X, X), zero).
lemma(equal(plus(X, Y), zero), and(zerop(X), zerop(Y))).
lemma(less(remainder(_, Y), Y), not(zerop(Y))).
lemma(member(X, append(A, B)), or(member(X, A), member(X, B))).
lemma(length(reverse(X)), length(X)).

tautology(Form, True, _) :- holds(Form, t, True), !.
tautology(if(If, Then, Else), True, False) :-
    (   holds(If, t, True) -> tautology(Then, True, False)
    ;   holds(If, f, False) -> tautology(Else, True, False)
    ;   tautology(Then, [If|True], False), tautology(Else, True, [If|False])
    ).

holds(Constant, Constant, _) :- !.
holds(Form, _, Assumed) :- memberchk(Form, Assumed).
