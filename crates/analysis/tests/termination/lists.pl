% Each program starts at a line of `%%`. `ends` lists modes that must be proved, `loops` modes in which some
% call never ends, and `hard` modes that end but need not be proved.

%% ends app(i,o,o) app(o,o,i); loops app(o,i,o) app(o,o,o)
app([], L, L).
app([H|T], L, [H|R]) :- app(T, L, R).

%% ends in(o,i); loops in(i,o)
in(X, [X|_]).
in(X, [_|T]) :- in(X, T).

%% ends rev(i,o); loops rev(o,i)
rev([], []).
rev([H|T], R) :- rev(T, S), append(S, [H], R).
append([], L, L).
append([H|T], L, [H|R]) :- append(T, L, R).

%% ends rev(i,o) mirror(i); loops rev(o,i) mirror(o)
rev(L, R) :- onto(L, [], R).
onto([], A, A).
onto([H|T], A, R) :- onto(T, [H|A], R).
mirror(L) :- rev(L, L).

%% ends rev(o,i) rev(i,o)
rev(L, R) :- twin(L, R), onto(L, [], R).
twin([], []).
twin([_|A], [_|B]) :- twin(A, B).
onto([], A, A).
onto([H|T], A, R) :- onto(T, [H|A], R).

%% ends perm(i,o); loops perm(o,i)
perm([], []).
perm(L, [H|T]) :- app(A, [H|B], L), app(A, B, M), perm(M, T).
app([], L, L).
app([H|T], L, [H|R]) :- app(T, L, R).

%% ends perm(i,o); loops perm(o,i)
perm([], []).
perm(L, [H|T]) :- select(H, L, M), perm(M, T).
select(X, [X|T], T).
select(X, [H|T], [H|R]) :- select(X, T, R).

%% loops perm(i,o)
perm([], []).
perm(L, [H|T]) :- pick(H, L, M), perm(M, T).
pick(X, [X|T], [X|T]).
pick(X, [H|T], [H|R]) :- pick(X, T, R).

%% ends perm(i,o)
perm([], []).
perm([H|T], P) :- perm(T, Q), put(H, Q, P).
put(X, L, [X|L]).
put(X, [H|T], [H|R]) :- put(X, T, R).

%% ends qs(i,o); loops qs(o,i)
qs([], []).
qs([P|T], S) :- part(T, P, L, G), qs(L, A), qs(G, B), app(A, [P|B], S).
part([], _, [], []).
part([X|T], P, [X|L], G) :- le(X, P), part(T, P, L, G).
part([X|T], P, L, [X|G]) :- gt(X, P), part(T, P, L, G).
le(0, _).
le(s(X), s(Y)) :- le(X, Y).
gt(s(_), 0).
gt(s(X), s(Y)) :- gt(X, Y).
app([], L, L).
app([H|T], L, [H|R]) :- app(T, L, R).

%% ends qs(i,o)
qs([], []).
qs([P|T], S) :- partition([X]>>(X < P), T, L, G), qs(L, A), qs(G, B), append(A, [P|B], S).

%% loops qs(i,o)
qs([], []).
qs([P|T], S) :- part([P|T], P, L, G), qs(L, A), qs(G, B), append(A, B, S).
part([], _, [], []).
part([X|T], P, [X|L], G) :- X =< P, part(T, P, L, G).
part([X|T], P, L, [X|G]) :- X > P, part(T, P, L, G).

%% ends qs(i,o)
qs(L, S) :- qs(L, S, []).
qs([], R, R).
qs([P|T], S, R) :- part(T, P, L, G), qs(L, S, [P|M]), qs(G, M, R).
part([], _, [], []).
part([X|T], P, L, G) :- ( X =< P -> L = [X|L1], G = G1 ; L = L1, G = [X|G1] ), part(T, P, L1, G1).

%% ends ms(i,o)
ms([], []).
ms([X], [X]).
ms([X,Y|T], S) :- deal([X,Y|T], A, B), ms(A, SA), ms(B, SB), merge(SA, SB, S).
deal([], [], []).
deal([X|T], [X|A], B) :- deal(T, B, A).
merge([], L, L).
merge(L, [], L).
merge([X|A], [Y|B], [X|S]) :- le(X, Y), merge(A, [Y|B], S).
merge([X|A], [Y|B], [Y|S]) :- gt(X, Y), merge([X|A], B, S).
le(0, _).
le(s(X), s(Y)) :- le(X, Y).
gt(s(_), 0).
gt(s(X), s(Y)) :- gt(X, Y).

%% loops ms(i,o)
ms([], []).
ms([X|T], S) :- deal([X|T], A, B), ms(A, SA), ms(B, SB), append(SA, SB, S).
deal([], [], []).
deal([X|T], [X|A], B) :- deal(T, B, A).

%% ends ms(i,o)
ms([], []).
ms([X], [X]).
ms(L, S) :- L = [_,_|_], halve(L, A, B), ms(A, SA), ms(B, SB), append(SA, SB, S).
halve([], [], []).
halve([X], [X], []).
halve([X,Y|T], [X|A], [Y|B]) :- halve(T, A, B).

%% ends ms(i,o)
ms([], []).
ms([X], [X]).
ms([X,Y|T], S) :- two([X,Y|T], A, B), ms(A, SA), ms(B, SB), append(SA, SB, S).
two(L, A, B) :- none(L, A, B).
two(L, A, B) :- one(L, A, B).
two(L, A, B) :- many(L, A, B).
none([], [], []).
one([X], [X], []).
many([X,Y|T], [X|A], [Y|B]) :- two(T, A, B).

%% ends ms(i,o,i)
ms([], [], _).
ms([X], [X], _).
ms([X,Y|T], S, [_|F]) :- deal([X,Y|T], A, B, [a|F]), ms(A, SA, F), ms(B, SB, F), append(SA, SB, S).
deal([], [], [], _).
deal([X|T], [X|A], B, [_|F]) :- deal(T, B, A, F).

%% ends slow(i,o); loops slow(o,i)
slow(L, S) :- perm(L, S), rising(S).
rising([]).
rising([_]).
rising([X,Y|T]) :- le(X, Y), rising([Y|T]).
perm([], []).
perm([X|T], [H|R]) :- out(H, [X|T], M), perm(M, R).
out(X, [X|T], T).
out(X, [H|T], [H|R]) :- out(X, T, R).
le(0, _).
le(s(X), s(Y)) :- le(X, Y).

%% ends isort(i,o)
isort([], []).
isort([H|T], S) :- isort(T, U), ins(H, U, S).
ins(X, [], [X]).
ins(X, [H|T], [X,H|T]) :- X =< H.
ins(X, [H|T], [H|R]) :- X > H, ins(X, T, R).

%% ends ssort(i,o)
ssort([], []).
ssort([H|T], [M|S]) :- least(H, T, M), drop(M, [H|T], R), ssort(R, S).
least(M, [], M).
least(X, [H|T], M) :- smaller(X, H, Y), least(Y, T, M).
smaller(X, Y, X) :- X @=< Y.
smaller(X, Y, Y) :- X @> Y.
drop(X, [X|T], T).
drop(X, [H|T], [H|R]) :- X \== H, drop(X, T, R).

%% loops ssort(i,o)
ssort([], []).
ssort([H|T], [M|S]) :- choose(M), drop(M, [H|T], R), ssort(R, S).
choose(a).
drop(_, [], []).
drop(X, [X|T], T).
drop(X, [H|T], [H|R]) :- X \== H, drop(X, T, R).

%% ends sub(o,i); loops sub(i,o)
sub(S, L) :- app(_, B, L), app(S, _, B).
app([], L, L).
app([H|T], L, [H|R]) :- app(T, L, R).

%% ends sub(o,i)
sub(S, L) :- app(P, _, L), app(_, S, P).
app([], L, L).
app([H|T], L, [H|R]) :- app(T, L, R).

%% ends within(i,i); loops within(o,i) within(i,o)
within([], _).
within([H|T], L) :- member(H, L), within(T, L).

%% ends three(i,i,i,o) three(i,i,o,o); loops three(o,o,o,i)
three(A, B, C, D) :- append(A, B, E), append(E, C, D).

%% ends three(o,o,o,i) three(i,i,o,o)
three(A, B, C, D) :- append(A, E, D), append(B, C, E).

%% ends rotate(i,o); loops rotate(o,i)
rotate(L, R) :- append(A, B, L), append(B, A, R).

%% ends twice(i,o) twice(o,i)
twice([], []).
twice([X|T], [X,X|R]) :- twice(T, R).

%% ends weave(i,i,o) weave(o,o,i) weave(i,o,o); loops weave(o,o,o)
weave([], L, L).
weave([H|T], L, [H|R]) :- weave(L, T, R).

%% ends shuffle(i,o)
shuffle([], []).
shuffle([H|T], [H|S]) :- rev(T, R), shuffle(R, S).
rev([], []).
rev([H|T], R) :- rev(T, S), append(S, [H], R).

%% ends rev(i,o)
rev([], []).
rev([X|T], [Y|R]) :- final(X, T, Y), rest(X, T, R).
final(X, [], X).
final(_, [Y|T], Z) :- final(Y, T, Z).
rest(_, [], []).
rest(X, [Y|T], R) :- rest(Y, T, A), rev(A, B), rev([X|B], R).

%% ends flat(i,o); loops flat(o,i)
flat([], []).
flat([[]|T], R) :- flat(T, R).
flat([[H|I]|T], [H|R]) :- flat([I|T], R).

%% ends flat(i,o)
flat(atom(X), [X]).
flat(cons(atom(X), T), [X|R]) :- flat(T, R).
flat(cons(cons(A, B), C), R) :- flat(cons(A, cons(B, C)), R).

%% loops flat(i,o)
flat(atom(X), [X]).
flat(cons(A, cons(B, C)), R) :- flat(cons(cons(A, B), C), R).
flat(cons(cons(A, B), C), R) :- flat(cons(A, cons(B, C)), R).

%% ends flat(i,o)
flat([], []) :- !.
flat([H|T], F) :- !, flat(H, A), flat(T, B), append(A, B, F).
flat(X, [X]).

%% ends flat(i,o)
flat(T, L) :- gather(T, L-[]).
gather([], L-L).
gather(leaf(X), [X|L]-L).
gather([H|T], A-C) :- gather(H, A-B), gather(T, B-C).

%% ends count(i)
count(T) :- gather(T, L, []), walk(L).
gather(leaf(X), [X|L], L).
gather(node(A, B), L, R) :- gather(A, L, M), gather(B, M, R).
walk([]).
walk([_|T]) :- walk(T).

%% ends turn(i,o)
turn(M, T) :- turn(M, [], T).
turn([], A, A).
turn([R|Rs], A, T) :- column(R, T, T1, A), turn(Rs, A, T1).
column([], [], [], []).
column([X|Xs], [[X|Y]|Cs], [Y|Ds], [[]|As]) :- column(Xs, Cs, Ds, As).

%% ends grid(i,i)
grid(W, H) :- rows(H, W, M), sweep(M).
rows([], _, []).
rows([_|H], W, [R|M]) :- row(W, R), rows(H, W, M).
row([], []).
row([_|W], [_|R]) :- row(W, R).
sweep([]).
sweep([R|M]) :- fill(R), sweep(M).
fill([]).
fill([x|R]) :- fill(R).

%% ends go(i)
go(N) :- blanks(N, L), append(L, [_], M), last(M, _).
blanks(0, []).
blanks(s(N), [_|L]) :- blanks(N, L).

%% ends go(i,o,o)
go(N, X, Y) :- unary(N, L), app(L, [X], M), end(M, Y).
unary(0, nil).
unary(s(N), cons(_, L)) :- unary(N, L).
app(nil, [X], cons(X, nil)).
app(cons(H, T), L, cons(H, R)) :- app(T, L, R).
end(cons(X, nil), X).
end(cons(_, T), X) :- end(T, X).

%% ends length(i,o) length(o,i)
length([], 0).
length([_|T], s(N)) :- length(T, N).

%% ends size(i,o); loops size(o,i)
size([], 0).
size([_|T], N) :- size(T, M), =(N, s(M)).
=(X, X).

%% ends paint(i,i); loops paint(o,i)
paint([], _).
paint([region(_, C, Ns)|Rs], Colours) :- select(C, Colours, Others), all(Ns, Others), paint(Rs, Colours).
all([], _).
all([X|T], L) :- member(X, L), all(T, L).

%% ends test(o)
test(M) :- map(M), colours(Cs), paint(M, Cs).
map([region(a, A, [B,C]), region(b, B, [A,C]), region(c, C, [A,B])]).
colours([red, green, blue]).
paint([], _).
paint([R|Rs], Colours) :- one(R, Colours), paint(Rs, Colours).
one(region(_, C, Ns), Colours) :- select(C, Colours, Others), all(Ns, Others).
all([], _).
all([X|T], L) :- member(X, L), all(T, L).

%% ends queens(i,o)
queens(L, Q) :- permutation(L, Q), safe(Q).
safe([]).
safe([Q|T]) :- spares(Q, T, 1), safe(T).
spares(_, [], _).
spares(Q, [R|T], D) :- Q =\= R + D, Q =\= R - D, E is D + 1, spares(Q, T, E).

%% ends fold(i,i,o)
fold(A, [], A).
fold(A, [H|T], R) :- join(A, H, B), fold(B, T, R).
join(a, b, c).

%% ends dedupe(i,o)
dedupe([], []).
dedupe([H|T], [H|R]) :- exclude(==(H), T, U), dedupe(U, R).

%% ends total(i,o); loops total(o,o)
total(L, S) :- foldl([X, A, B]>>(B is A + X), L, 0, S).

%% ends deep(i,o)
deep(leaf(X), leaf(X)).
deep(node(L), node(M)) :- maplist(deep, L, M).

%% loops deep(i,o)
deep(leaf(X), leaf(X)).
deep(node(L), node(M)) :- maplist(deep, [node(L)], M).

%% ends trim(i,o)
trim([], []).
trim([X], [X]).
trim(L, R) :- append([_|M], [_], L), trim(M, R).

%% ends zigzag(i,i,o)
zigzag([], _, []).
zigzag([H|T], L, [H|R]) :- zigzag(L, T, R).

%% ends drain(i,i)
drain([], []).
drain([_|T], B) :- drain(T, B).
drain([], [H|T]) :- reverse([H|T], F), drain(F, []).

%% loops drain(i,i)
drain([], []).
drain([H|T], B) :- drain(T, [H|B]).
drain([], [H|T]) :- reverse([H|T], F), drain(F, []).

%% ends sums(i,o)
sums([N], [N]).
sums([0,Y|T], R) :- sums([Y|T], R).
sums([s(X),Y|T], R) :- sums([X,s(Y)|T], R).

%% ends weight(i,o)
weight([N], N).
weight([A,B|T], W) :- pour([A,B|T], [0|T], U), weight(U, W).
pour([s(N)|X], [M|Y], Z) :- pour([N|X], [s(M)|Y], Z).
pour([0|X], Y, Z) :- pour(X, Y, Z).
pour([], Y, Y).

%% ends snake(i,i,i)
snake(P, C, R) :- ring(P, S, S), make(C, R, M), coil(M, S).
ring([], S, S).
ring([H|T], [H|A], B) :- ring(T, A, B).
make([], _, []).
make([_|C], R, [L|M]) :- same_length(R, L), make(C, R, M).
coil([], _).
coil([L|M], S) :- lay(L, S, T), coil(M, T).
lay([], S, S).
lay([X|L], [X|S], T) :- lay(L, S, T).

%% ends rank(i,o)
rank(Keys, Ranks) :- pair(Keys, Ranks, Pairs), plant(Pairs, Tree), number(Tree, s(0), _).
pair([], [], []).
pair([K|Ks], [R|Rs], [K-R|Ps]) :- pair(Ks, Rs, Ps).
plant([], nil).
plant([P|Ps], t(A, P, B)) :- divide(Ps, P, L, G), plant(L, A), plant(G, B).
divide([], _, [], []).
divide([P|Ps], P, L, G) :- divide(Ps, P, L, G).
divide([P|Ps], Q, [P|L], G) :- before(P, Q), divide(Ps, Q, L, G).
divide([P|Ps], Q, L, [P|G]) :- before(Q, P), divide(Ps, Q, L, G).
before(X-_, Y-_) :- less(X, Y).
less(0, s(_)).
less(s(X), s(Y)) :- less(X, Y).
number(nil, N, N).
number(t(A, _-N, B), M, K) :- number(A, M, N), number(B, s(N), K).

%% loops values(i)
values(Keys) :- pair(Keys, Pairs), member(_-V, Pairs), peel(V).
pair([], []).
pair([K|Ks], [K-_|Ps]) :- pair(Ks, Ps).
peel(s(X)) :- peel(X).

%% ends halves(i,o)
halves([], []).
halves([X], [X]).
halves(L, S) :-
    length(L, N), N > 1, H is N // 2, length(A, H), append(A, B, L), halves(A, C), halves(B, D), append(C, D, S).
