% Bottom-up evaluation: a worked example. Each goal is followed by what holds of its answer.

link(a, b).
link(b, c).
link(c, a).
link(d, a).
path(X, Y) :- path(X, Z), link(Z, Y).
path(X, Y) :- link(X, Y).
one_way(X, Y) :- link(X, Y), \+ path(Y, X).

example(fixpoint_answers(path(a, _), Paths),
        Paths == [path(a, b), path(a, c), path(a, a)]).

example(fixpoint_solve(one_way(From, To)),
        From-To == d-a).
