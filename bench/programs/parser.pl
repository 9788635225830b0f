% A tokeniser and an expression parser, as grammar rules.

main :- forall(between(2, 25000, _), run(_)), run(R), write(R), nl.

run(Value) :-
    atom_codes('(price + 12) * (345 - tax * 6) + 78 * (9 + (10 - rate) * (price - 1100)) - 4096 * (tax + rate * 3)', Codes),
    phrase(tokens(Tokens), Codes), phrase(expression(Tree), Tokens), value(Tree, Value).

tokens(Ts) --> [32], !, tokens(Ts).
tokens([T|Ts]) --> token(T), !, tokens(Ts).
tokens([]) --> [].

token(number(N)) --> digit(D), digits(D, N).
token(name(Name)) --> letter(C), letters(Cs), { atom_codes(Name, [C|Cs]) }.
token(Symbol) --> [C], { symbol(C, Symbol) }.

digit(D) --> [C], { C >= 0'0, C =< 0'9, D is C - 0'0 }.

digits(N0, N) --> digit(D), !, { N1 is N0 * 10 + D }, digits(N1, N).
digits(N, N) --> [].

letter(C) --> [C], { C >= 0'a, C =< 0'z }.

letters([C|Cs]) --> letter(C), !, letters(Cs).
letters([]) --> [].

symbol(0'+, plus).
symbol(0'-, minus).
symbol(0'*, times).
symbol(0'(, open).
symbol(0'), close).

expression(E) --> product(P), sums(P, E).

sums(Left, E) --> [plus], product(Right), sums(add(Left, Right), E).
sums(Left, E) --> [minus], product(Right), sums(sub(Left, Right), E).
sums(E, E) --> [].

product(P) --> factor(F), products(F, P).

products(Left, P) --> [times], factor(Right), products(mul(Left, Right), P).
products(P, P) --> [].

factor(number(N)) --> [number(N)].
factor(name(N)) --> [name(N)].
factor(E) --> [open], expression(E), [close].

value(number(N), N).
value(name(Name), N) :- variable(Name, N).
value(add(A, B), N) :- value(A, X), value(B, Y), N is X + Y.
value(sub(A, B), N) :- value(A, X), value(B, Y), N is X - Y.
value(mul(A, B), N) :- value(A, X), value(B, Y), N is X * Y.

variable(price, 1250).
variable(tax, 19).
variable(rate, 4).
