% The states that three jugs can reach: a cyclic search over constructed terms.

:- table reachable/1.

main :- aggregate_all(count, reachable(_), Count), write(Count), nl.

reachable(jugs(0, 0, 0)).
reachable(Next) :- reachable(State), move(State, Next).

move(jugs(_, B, C), jugs(301, B, C)).
move(jugs(A, B, _), jugs(A, B, 0)).
move(jugs(A, B, C), jugs(A1, B1, C)) :- pour(A, B, 173, A1, B1).
move(jugs(A, B, C), jugs(A, B1, C1)) :- pour(B, C, 159, B1, C1).
move(jugs(A, B, C), jugs(A1, B, C1)) :- pour(C, A, 301, C1, A1).

pour(From, To, Size, From1, To1) :- Amount is min(From, Size - To), From1 is From - Amount, To1 is To + Amount.
