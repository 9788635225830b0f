% All the ways to place nine queens.

main :- forall(between(2, 64, _), run(_)), run(R), write(R), nl.

run(Count) :- findall(Qs, place([1,2,3,4,5,6,7,8,9], [], Qs), All), length(All, Count).

place([], Qs, Qs).
place(Free, Placed, Qs) :- pick(Q, Free, Rest), safe(Placed, Q, 1), place(Rest, [Q|Placed], Qs).

pick(X, [X|Xs], Xs).
pick(X, [Y|Ys], [Y|Zs]) :- pick(X, Ys, Zs).

safe([], _, _).
safe([P|Ps], Q, D) :- Q =\= P + D, Q =\= P - D, E is D + 1, safe(Ps, Q, E).
