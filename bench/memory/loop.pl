% A deterministic loop that makes a term at every step and drops the last.

main(Steps) :- loop(Steps, state(0, none), state(Count, _)), write(Count), nl.

loop(0, State, State) :- !.
loop(N, State0, State) :- step(State0, N, State1), M is N - 1, loop(M, State1, State).

step(state(Count0, _), N, state(Count, [N])) :- Count is Count0 + 1.
