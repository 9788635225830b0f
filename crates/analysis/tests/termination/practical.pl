% Integers, cuts, negation, all solutions, closures and the database. The format is described in lists.pl.

%% ends count(i,i)
count(I, N) :- I >= N.
count(I, N) :- I < N, J is I + 1, count(J, N).

%% loops count(i,i)
count(N, N).
count(I, N) :- I =\= N, J is I + 1, count(J, N).

%% loops count(i,i)
count(I, N) :- I < N, J is I - 1, count(J, N).

%% loops count(i,i)
count(I, N) :- I < N, J is I + 1, M is N + 1, count(J, M).

%% ends count(i,i)
count(I, N) :- I >= N, !.
count(I, N) :- J is I + 1, count(J, N).

%% loops count(i,i)
count(I, N) :- I >= N.
count(I, N) :- J is I + 1, count(J, N).

%% loops count(i,i)
count(I, N) :- I >= N, odd(I), !.
count(I, N) :- J is I + 2, count(J, N).
odd(I) :- I mod 2 =:= 1.

%% ends count(i,i,o)
count(I, N, L) :- ( I > N -> L = [] ; J is I + 1, L = [I|T], count(J, N, T) ).

%% loops by(i,i,i)
by(I, N, S) :- I < N, J is I + S, by(J, N, S).

%% ends by(i,i,i)
by(I, N, S) :- S > 0, I < N, J is I + S, by(J, N, S).

%% ends ten; loops forever huge
ten :- count(0, 10).
forever :- count(0, inf).
huge :- count(1.0e30, 1.0e31).
count(I, N) :- I < N, J is I + 1, count(J, N).

%% ends fact(i,o)
fact(0, 1).
fact(N, F) :- N > 0, M is N - 1, fact(M, G), F is N * G.

%% loops fact(i,o)
fact(0, 1) :- !.
fact(N, F) :- M is N - 1, fact(M, G), F is N * G.

%% ends fib(i,o)
fib(N, N) :- N < 2.
fib(N, F) :- N >= 2, A is N - 1, B is N - 2, fib(A, X), fib(B, Y), F is X + Y.

%% ends ack(i,i,o)
ack(0, N, R) :- R is N + 1.
ack(M, 0, R) :- M > 0, K is M - 1, ack(K, 1, R).
ack(M, N, R) :- M > 0, N > 0, K is M - 1, J is N - 1, ack(M, J, X), ack(K, X, R).

%% ends hanoi(i,o,o,o,o)
hanoi(0, _, _, _, []).
hanoi(N, A, B, C, M) :- N > 0, K is N - 1, hanoi(K, A, C, B, X), hanoi(K, C, B, A, Y), append(X, [A-B|Y], M).

%% ends gcd(i,i,o)
gcd(A, 0, A).
gcd(A, B, G) :- B > 0, R is A mod B, gcd(B, R, G).

%% ends gcd(i,i,o)
gcd(A, A, A).
gcd(A, B, G) :- A > B, B > 0, C is A - B, gcd(C, B, G).
gcd(A, B, G) :- B > A, A > 0, C is B - A, gcd(A, C, G).

%% ends digits(i,o)
digits(N, [N]) :- N < 10.
digits(N, [D|T]) :- N >= 10, D is N mod 10, M is N // 10, digits(M, T).

%% loops halve(i)
halve(N) :- N >= 0, M is N // 2, halve(M).

%% loops halve(i)
halve(N) :- N < 0, M is N >> 1, halve(M).

%% loops creep(i)
creep(N) :- N < 10, M is (N + 9) / 2, creep(M).

%% ends search(i,i,o)
search(L, L, L).
search(L, H, X) :- L < H, M is (L + H) div 2, ( search(L, M, X) ; K is M + 1, search(K, H, X) ).

%% loops search(i,i,o)
search(L, H, X) :- L < H, M is (L + H) div 2, search(M, H, X).

%% ends tick(i)
tick(N) :- N > 0, tock(N).
tock(N) :- M is N - 1, tick(M).

%% ends tick(i)
tick(N) :- N > 0, less(N, M), tick(M).
less(N, M) :- succ(M, N).

%% ends table(i,i,i)
table(R, _, N) :- R >= N.
table(R, C, N) :- R < N, C < N, D is C + 1, table(R, D, N).
table(R, C, N) :- R < N, C >= N, S is R + 1, table(S, 0, N).

%% ends each(i)
each([]).
each([N|T]) :- down(N), each(T).
down(N) :- ( N > 0 -> down(N - 1) ; true ).

%% ends all(i,o); loops endless(o) open(o)
all(N, X) :- M is N * 2, between(1, M, X).
endless(X) :- between(1, inf, X).
open(N) :- length(_, N).

%% loops again
again :- repeat, fail.

%% ends route(i,o,o)
route(A, B, P) :- walk(A, B, [A], P).
walk(A, A, P, P).
walk(A, B, V, P) :- road(A, C), \+ member(C, V), walk(C, B, [C|V], P).
road(a, b).
road(b, c).
road(c, a).

%% ends route(o,o)
route(A, B) :- walk(A, B, []).
walk(A, B, _) :- road(A, B).
walk(A, B, V) :- road(A, C), \+ memberchk(A, V), walk(C, B, [A|V]).
road(a, b).
road(b, a).

%% ends walk(i,o,i)
walk(A, B, _) :- road(A, B).
walk(A, B, V) :- road(A, C), \+ in(C, V), walk(C, B, [A|V]).
in(X, [X|_]).
in(X, [_|T]) :- in(X, T).
road(p(1, 2), p(2, 1)).
road(p(2, 1), p(1, 2)).

%% loops walk(i,o,i)
walk(A, B, V) :- road(A, C), \+ member(C, V), walk(C, B, V).
road(a, b).
road(b, a).

%% loops walk(i,o,i)
walk(A, B, V) :- road(A, C), \+ member(C, V), walk(C, B, [C]).
road(a, b).
road(b, a).

%% loops walk(i,o,i)
walk(A, B, V) :- road(A, C), \+ member(C, V), walk(C, B, [C|V]).
road(X, s(X)).

%% loops walk(i,o,i)
walk(A, B, V) :- C is A + 1, \+ member(C, V), walk(C, B, [C|V]).

%% loops walk(i,o,i)
walk(A, B, V) :- road(A, C), \+ member(C, V), walk(C, B, [C|V]).
member(X, [X|_]).
road(a, b).
road(b, a).

%% ends reach(i,i,o)
reach([], Seen, Seen).
reach([N|Q], Seen, All) :- memberchk(N, Seen), !, reach(Q, Seen, All).
reach([N|Q], Seen, All) :- findall(M, road(N, M), Ms), append(Q, Ms, R), reach(R, [N|Seen], All).
road(a, b).
road(b, a).

%% ends total(o); loops none(o)
total(S) :- findall(X, item(X), L), sum_list(L, S).
none(L) :- findall(X, nat(X), L).
item(1).
nat(0).
nat(s(X)) :- nat(X).

%% loops never guarded tidy
never :- \+ spin(a).
guarded :- catch(throw(x), _, spin(a)).
tidy :- forall(member(X, [a]), spin(X)).
spin(X) :- spin(X).

%% ends go(i); loops stuck(i)
go(L) :- every(short, L).
stuck(L) :- every(spin, L).
every(_, []).
every(G, [H|T]) :- call(G, H), every(G, T).
short(_).
spin(X) :- spin(X).

%% loops run(i)
run(G) :- call(G).

%% loops grow
grow :- assertz((spin :- spin)), spin.

%% loops grow
:- dynamic items/1.
grow :- assertz(items(_)), items(L), member(x, L), fail.
items([a]).

%% loops grow
:- dynamic step/2.
grow :- assertz(step(X, X)), walk(s(0)).
walk(X) :- step(X, Y), walk(Y).
step(s(X), X).

%% loops copied(o)
copied(L) :- call([X]>>(X = [], member(a, L)), L).

%% loops twist(i)
twist(T) :- T = f(_), setarg(1, T, T), dig(T).
dig(f(X)) :- dig(X).

%% ends bump
:- dynamic counter/1.
bump :- retract(counter(N)), M is N + 1, assertz(counter(M)), fail.
counter(0).

%% ends size(i,o)
size([], N) => N = 0.
size([_|T], N) => size(T, M), N is M + 1.

%% ends occurs(i,i); loops occurs(i,o)
occurs(X, X).
occurs(X, T) :- T = f(_, _), functor(T, _, N), among(N, T, X).
among(N, T, X) :- N > 0, arg(N, T, A), occurs(X, A).
among(N, T, X) :- N > 1, M is N - 1, among(M, T, X).

%% loops shout(i)
shout(Template) :- format(Template, [spin]).
spin :- spin.
