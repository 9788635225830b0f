% A meta-interpreter over clause/2 that counts its resolutions.

:- dynamic(sum/3).
:- dynamic(fib/2).

main :- forall(between(2, 220, _), run(_)), run(R), write(R), nl.

run(Steps) :- peano(15, N), solve(fib(N, _), 0, Steps).

solve(true, Steps, Steps) :- !.
solve((A, B), Steps0, Steps) :- !, solve(A, Steps0, Steps1), solve(B, Steps1, Steps).
solve(Goal, Steps0, Steps) :- clause(Goal, Body), Steps1 is Steps0 + 1, solve(Body, Steps1, Steps).

peano(0, z) :- !.
peano(N, s(P)) :- M is N - 1, peano(M, P).

sum(z, Y, Y).
sum(s(X), Y, s(Z)) :- sum(X, Y, Z).

fib(z, z).
fib(s(z), s(z)).
fib(s(s(N)), F) :- fib(s(N), A), fib(N, B), sum(A, B, F).
