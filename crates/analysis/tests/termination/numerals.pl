% Arithmetic on s/1 numerals and on bit strings. The format is described in lists.pl.

%% ends add(i,o,o) add(o,o,i); loops add(o,i,o)
add(0, Y, Y).
add(s(X), Y, s(Z)) :- add(X, Y, Z).

%% ends mul(i,i,o); loops mul(o,i,i) mul(i,o,o)
mul(0, _, 0).
mul(s(X), Y, Z) :- mul(X, Y, W), add(W, Y, Z).
add(0, Y, Y).
add(s(X), Y, s(Z)) :- add(X, Y, Z).

%% ends ack(i,i,o); loops ack(i,o,o) ack(o,i,o) ack(i,o,i)
ack(0, N, s(N)).
ack(s(M), 0, R) :- ack(M, s(0), R).
ack(s(M), s(N), R) :- ack(s(M), N, X), ack(M, X, R).

%% loops ack(i,i,o)
ack(0, N, s(N)).
ack(s(M), 0, R) :- ack(M, s(0), R).
ack(s(M), s(N), R) :- ack(s(M), N, X), ack(s(M), X, R).

%% ends fib(i,o); loops fib(o,i)
fib(0, 0).
fib(s(0), s(0)).
fib(s(s(N)), F) :- fib(s(N), A), fib(N, B), add(A, B, F).
add(0, Y, Y).
add(s(X), Y, s(Z)) :- add(X, Y, Z).

%% ends hanoi(i,o,o,o,o); loops hanoi(o,i,i,i,o)
hanoi(0, _, _, _, []).
hanoi(s(N), A, B, C, M) :- hanoi(N, A, C, B, X), hanoi(N, C, B, A, Y), append(X, [A-B|Y], M).

%% ends even(i) odd(i); loops even(o)
even(0).
even(s(N)) :- odd(N).
odd(s(N)) :- even(N).

%% loops even(i)
even(0).
even(s(N)) :- odd(N).
odd(N) :- even(s(N)).

%% ends gcd(i,i,o)
gcd(X, 0, X).
gcd(0, X, X).
gcd(s(X), s(Y), G) :- le(X, Y), sub(Y, X, D), gcd(s(X), D, G).
gcd(s(X), s(Y), G) :- le(s(Y), X), gcd(s(Y), s(X), G).
le(0, _).
le(s(X), s(Y)) :- le(X, Y).
sub(X, 0, X).
sub(s(X), s(Y), Z) :- sub(X, Y, Z).

%% loops gcd(i,i,o)
gcd(X, 0, X).
gcd(s(X), s(Y), G) :- le(Y, X), gcd(s(Y), s(X), G).
le(0, _).
le(s(X), s(Y)) :- le(X, Y).

%% ends gcd(i,i,o)
gcd(X, 0, X).
gcd(X, s(Y), G) :- rest(X, s(Y), R), gcd(s(Y), R, G).
rest(X, Y, X) :- less(X, Y).
rest(X, s(Y), R) :- add(s(Y), Z, X), rest(Z, s(Y), R).
less(0, s(_)).
less(s(X), s(Y)) :- less(X, Y).
add(0, Y, Y).
add(s(X), Y, s(Z)) :- add(X, Y, Z).

%% loops div(i,i,o)
div(0, _, 0).
div(X, Y, s(Q)) :- sub(X, Y, Z), div(Z, Y, Q).
sub(X, 0, X).
sub(s(X), s(Y), Z) :- sub(X, Y, Z).

%% ends div(i,i,o)
div(0, s(_), 0).
div(s(X), s(Y), s(Q)) :- sub(X, Y, Z), div(Z, s(Y), Q).
sub(0, _, 0).
sub(X, 0, X).
sub(s(X), s(Y), Z) :- sub(X, Y, Z).

%% ends div(i,i,o)
div(X, Y, Q) :- quot(X, Y, Y, Q).
quot(0, s(_), s(_), 0).
quot(s(X), s(Y), Z, Q) :- quot(X, Y, Z, Q).
quot(X, 0, s(Z), s(Q)) :- quot(X, s(Z), s(Z), Q).

%% ends div(i,i,o)
div(X, s(Y), Q) :- le(s(Y), X, B), choose(B, X, s(Y), Q).
choose(false, _, _, 0).
choose(true, X, s(Y), s(Q)) :- sub(X, s(Y), Z), div(Z, s(Y), Q).
le(0, _, true).
le(s(_), 0, false).
le(s(X), s(Y), B) :- le(X, Y, B).
sub(X, 0, X).
sub(s(X), s(Y), Z) :- sub(X, Y, Z).

%% ends minus(i,o,o)
minus(X, Y, Z) :- le(X, Y, B), choose(B, X, Y, Z).
choose(true, _, _, 0).
choose(false, X, Y, s(Z)) :- pred(X, W), minus(W, Y, Z).
pred(0, 0).
pred(s(X), X).
le(0, _, true).
le(s(_), 0, false).
le(s(X), s(Y), B) :- le(X, Y, B).

%% loops minus(i,i,o)
minus(X, Y, Z) :- le(X, Y, B), choose(B, X, Y, Z).
choose(false, _, _, 0).
choose(true, X, Y, s(Z)) :- pred(X, W), minus(W, Y, Z).
pred(0, 0).
pred(s(X), X).
le(0, _, true).
le(s(_), 0, false).
le(s(X), s(Y), B) :- le(X, Y, B).

%% ends log(i,o); loops log(o,i)
log(s(0), 0).
log(s(s(X)), s(Y)) :- half(s(s(X)), H), log(H, Y).
half(0, 0).
half(s(0), 0).
half(s(s(X)), s(Y)) :- half(X, Y).

%% ends log(i,o)
log(X, Y) :- log(X, 0, Y).
log(0, I, I).
log(s(0), I, I).
log(s(s(X)), I, Y) :- halve(X, s(0), I, Y).
halve(0, H, I, Y) :- log(H, s(I), Y).
halve(s(0), H, I, Y) :- log(H, s(I), Y).
halve(s(s(X)), H, I, Y) :- halve(X, s(H), I, Y).

%% ends avg(i,i,o) avg(i,o,i); loops avg(i,o,o) avg(o,i,i)
avg(0, 0, 0).
avg(0, s(0), 0).
avg(0, s(s(0)), s(0)).
avg(s(X), Y, Z) :- avg(X, s(Y), Z).
avg(X, s(s(s(Y))), s(Z)) :- avg(s(X), Y, Z).

%% ends up(i,i); loops up(i,o)
up(X, X).
up(X, Y) :- less(X, Y), up(s(X), Y).
less(0, s(_)).
less(s(X), s(Y)) :- less(X, Y).

%% ends range(i,i,o)
range(0, 0, [0]).
range(0, s(Y), [0|L]) :- range(s(0), s(Y), L).
range(s(_), 0, []).
range(s(X), s(Y), L) :- range(X, Y, M), bump(M, L).
bump([], []).
bump([X|T], [s(X)|R]) :- bump(T, R).

%% ends add(i,o,o)
add(0, Y, Y).
add(s(X), Y, s(Z)) :- pred(s(X), W), add(W, Y, Z).
pred(s(0), 0).
pred(s(s(X)), s(Y)) :- pred(s(X), Y).

%% ends down(i)
down(0).
down(X) :- nonzero(X), pred(X, Y), down(Y).
nonzero(s(_)).
pred(0, 0).
pred(s(X), X).

%% loops down(i)
down(0).
down(X) :- pred(X, Y), down(Y).
pred(0, 0).
pred(s(X), X).

%% ends nest(i,o)
nest(0, 0).
nest(s(X), s(Z)) :- nest(X, Y), nest(Y, Z).

%% loops nest(i,o)
nest(0, s(0)).
nest(s(X), s(Z)) :- nest(X, Y), nest(Y, Z).

%% ends nest(i,i,o)
nest(0, _, 0).
nest(s(X), Y, Z) :- nest(X, Y, U), nest(U, Y, Z).

%% ends cycle(i)
cycle(0).
cycle(s(X)) :- double(s(X), D), half(D, H), pred(H, P), cycle(P).
double(0, 0).
double(s(X), s(s(Y))) :- double(X, Y).
half(0, 0).
half(s(s(X)), s(Y)) :- half(X, Y).
pred(s(X), X).

%% ends prime(i)
prime(s(s(X))) :- spared(s(s(X)), s(X)).
spared(_, s(0)).
spared(X, s(s(Y))) :- rest(X, s(s(Y)), s(_)), spared(X, s(Y)).
rest(X, Y, X) :- less(X, Y).
rest(X, s(Y), R) :- add(s(Y), Z, X), rest(Z, s(Y), R).
less(0, s(_)).
less(s(X), s(Y)) :- less(X, Y).
add(0, Y, Y).
add(s(X), Y, s(Z)) :- add(X, Y, Z).

%% ends product(i,o)
product([X], X).
product([X,Y|T], P) :- mul(X, Y, Z), product([Z|T], P).
mul(0, _, 0).
mul(s(X), Y, Z) :- mul(X, Y, W), add(W, Y, Z).
add(0, Y, Y).
add(s(X), Y, s(Z)) :- add(X, Y, Z).

%% ends value(i,i,o)
value([], _, 0).
value([0|T], B, X) :- value(T, B, Y), mul(Y, B, X).
value([s(D)|T], B, s(X)) :- value([D|T], B, X).
mul(0, _, 0).
mul(s(X), Y, Z) :- mul(X, Y, W), add(W, Y, Z).
add(0, Y, Y).
add(s(X), Y, s(Z)) :- add(X, Y, Z).

%% ends times(i,i,o) plus(o,o,i)
times(e, _, e).
times(z(X), Y, z(Z)) :- times(X, Y, Z).
times(o(X), Y, Z) :- times(X, Y, W), plus(Y, z(W), Z).
plus(e, e, e).
plus(X, e, X) :- bits(X).
plus(e, Y, Y) :- bits(Y).
plus(z(X), z(Y), z(Z)) :- plus(X, Y, Z).
plus(z(X), o(Y), o(Z)) :- plus(X, Y, Z).
plus(o(X), z(Y), o(Z)) :- plus(X, Y, Z).
plus(o(X), o(Y), z(Z)) :- carry(X, Y, Z).
carry(e, e, o(e)).
carry(X, e, Z) :- succ(X, Z).
carry(e, Y, Z) :- succ(Y, Z).
carry(z(X), z(Y), o(Z)) :- plus(X, Y, Z).
carry(z(X), o(Y), z(Z)) :- carry(X, Y, Z).
carry(o(X), z(Y), z(Z)) :- carry(X, Y, Z).
carry(o(X), o(Y), o(Z)) :- carry(X, Y, Z).
succ(e, o(e)).
succ(z(X), o(X)) :- bits(X).
succ(o(X), z(Y)) :- succ(X, Y).
bits(e).
bits(z(X)) :- bits(X).
bits(o(X)) :- bits(X).

%% ends swap(i,i,i)
swap(_, 0, 0).
swap(M, N, s(R)) :- swap(M, R, N).
swap(M, s(N), R) :- swap(R, N, M).

%% ends either(i,i)
either(s(X), _) :- either(X, X).
either(_, s(Y)) :- stay(Y).
stay(s(Y)) :- stay(Y).

%% ends larger(i,i)
larger(s(X), s(_)) :- larger(X, X).
larger(s(_), s(Y)) :- larger(Y, Y).

%% loops seesaw(i,i)
seesaw(s(X), Y) :- seesaw(X, s(Y)).
seesaw(X, s(Y)) :- seesaw(s(X), Y).

%% ends eval(i,o)
eval(0, 0).
eval(s(X), s(Y)) :- eval(X, Y).
eval(X + Y, Z) :- eval(X, A), eval(Y, B), add(A, B, Z).
eval(X * Y, Z) :- eval(X, A), eval(Y, B), mul(A, B, Z).
mul(0, _, 0).
mul(s(X), Y, Z) :- mul(X, Y, W), add(W, Y, Z).
add(0, Y, Y).
add(s(X), Y, s(Z)) :- add(X, Y, Z).

%% ends big(i,o)
big(X, Y) :- less(s(s(s(0))), X), pred(X, Y).
big(X, Y) :- less(X, s(s(s(s(0))))), big(s(s(X)), Z), big(Z, Y).
pred(s(X), X).
less(0, s(_)).
less(s(X), s(Y)) :- less(X, Y).
