% A counter kept in the database: one assert and one retract at every step.

:- dynamic(counter/1).

main(Steps) :- assertz(counter(0)), loop(Steps), counter(Count), write(Count), nl.

loop(0) :- !.
loop(N) :- retract(counter(C0)), !, C is C0 + 1, assertz(counter(C)), M is N - 1, loop(M).
