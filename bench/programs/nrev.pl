% Naive reverse.

main :- forall(between(2, 600, _), run(_)), run(R), write(R), nl.

run(First) :- range(1, 300, List), nrev(List, [First|_]).

nrev([], []).
nrev([X|Xs], Reversed) :- nrev(Xs, Rest), app(Rest, [X], Reversed).

app([], Ys, Ys).
app([X|Xs], Ys, [X|Zs]) :- app(Xs, Ys, Zs).

range(N, N, [N]) :- !.
range(I, N, [I|Is]) :- J is I + 1, range(J, N, Is).
