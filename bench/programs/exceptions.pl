% Validation that reports by throwing, with errors from builtins among them.

main :- forall(between(2, 130, _), run(_)), run(R), write(R), nl.

run(Score) :- score(10000, 0, Score).

score(0, Score, Score) :- !.
score(N, Score0, Score) :-
    catch(checked(N, Points), Ball, penalty(Ball, Points)),
    Score1 is Score0 + Points, M is N - 1,
    score(M, Score1, Score).

checked(N, Points) :- in_stock(N), Points is 100 // (N mod 11).

in_stock(N) :- N mod 3 =:= 0, throw(invalid(item(N), [out_of_stock])).
in_stock(N) :- N mod 3 =\= 0.

penalty(invalid(_, _), -1).
penalty(error(evaluation_error(_), _), -5).
