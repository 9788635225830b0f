% Transfers between accounts, by assert and retract.

:- dynamic(balance/2).
:- dynamic(transfers/1).

main :-
    forall(between(0, 999, A), assertz(balance(A, 1000))), assertz(transfers(0)),
    forall(between(1, 260000, I), transfer(I)),
    transfers(Count), balance(7, Balance), write(Count-Balance), nl.

transfer(I) :-
    From is I * 37 mod 1000, To is I * 101 mod 997, Amount is I mod 50,
    (   balance(From, Funds), Funds >= Amount
    ->  Debit is -Amount, adjust(From, Debit), adjust(To, Amount),
        retract(transfers(N)), M is N + 1, assertz(transfers(M))
    ;   true
    ).

adjust(Account, Change) :- retract(balance(Account, Old)), !, New is Old + Change, assertz(balance(Account, New)).
