% Trees, rewriting, grammars, and programs that end only by the way their terms unify.
% The format is described in lists.pl.

%% ends order(i,o); loops order(o,i)
order(nil, []).
order(t(L, X, R), Xs) :- order(L, A), order(R, B), append(A, [X|B], Xs).

%% ends put(i,i,o) put(o,i,o) put(i,o,i); loops put(i,o,o)
put(X, nil, t(X, nil, nil)).
put(X, t(X, L, R), t(X, L, R)).
put(X, t(Y, L, R), t(Y, M, R)) :- less(X, Y), put(X, L, M).
put(X, t(Y, L, R), t(Y, L, M)) :- less(Y, X), put(X, R, M).
less(0, s(_)).
less(s(X), s(Y)) :- less(X, Y).

%% ends cut(i,i,o) cut(o,i,o); loops cut(i,o,o)
cut(X, t(X, nil, R), R).
cut(X, t(X, L, R), t(Y, L, M)) :- least(R, Y, M).
cut(X, t(Y, L, R), t(Y, M, R)) :- less(X, Y), cut(X, L, M).
cut(X, t(Y, L, R), t(Y, L, M)) :- less(Y, X), cut(X, R, M).
least(t(Y, nil, R), Y, R).
least(t(X, L, _), Y, t(X, M, _)) :- least(L, Y, M).
less(0, s(_)).
less(s(X), s(Y)) :- less(X, Y).

%% ends go(i)
go(N) :- shape(N, T), mirror(T, U), labels(U, _).
shape(0, nil).
shape(s(N), t(L, _, R)) :- shape(N, L), shape(N, R).
mirror(nil, nil).
mirror(t(L, X, R), t(B, X, A)) :- mirror(L, A), mirror(R, B).
labels(nil, []).
labels(t(L, X, R), Xs) :- labels(L, A), labels(R, B), append(A, [X|B], Xs).

%% ends go(i,o)
go(N, X) :- comb(N, T), graft(T, t(nil, X, nil), U), tip(U, _).
comb(0, nil).
comb(s(N), t(L, _, _)) :- comb(N, L).
graft(nil, T, T).
graft(t(L, X, R), T, t(M, X, R)) :- graft(L, T, M).
tip(t(nil, X, _), X).
tip(t(L, _, _), X) :- tip(L, X).

%% ends fringe(i,i)
fringe(nil, nil).
fringe(c(A, B), c(C, D)) :- lift(c(A, B), c(X, U)), lift(c(C, D), c(X, V)), fringe(U, V).
lift(nil, nil).
lift(c(nil, Y), c(nil, Y)).
lift(c(c(U, V), W), X) :- lift(c(U, c(V, W)), X).

%% ends fewer(i,i)
fewer(nil, c(_, _)).
fewer(c(A, B), c(C, D)) :- join(A, B, X), join(C, D, Y), fewer(X, Y).
join(nil, Y, Y).
join(c(U, V), Y, c(U, Z)) :- join(V, Y, Z).

%% ends tally(i,o)
tally(empty, 0).
tally(push(nil, T), N) :- tally(T, N).
tally(push(c(U, V), T), s(N)) :- tally(push(U, push(V, T)), N).

%% ends flat(i,o); loops flat(o,i)
flat(nil, []).
flat(t(X, nil, R), [X|L]) :- flat(R, L).
flat(t(X, t(Y, A, B), R), L) :- flat(t(Y, A, t(X, B, R)), L).

%% ends normal(i,o)
normal(F, F).
normal(F, N) :- step(F, G), normal(G, N).
step(op(op(A, B), C), op(A, op(B, C))).
step(op(A, op(B, C)), op(A, D)) :- step(op(B, C), D).

%% ends push(i,o)
push(X, X).
push(X, Z) :- step(X, Y), push(Y, Z).
step(n(n(X)), X).
step(n(and(X, Y)), or(n(X), n(Y))).
step(n(or(X, Y)), and(n(X), n(Y))).
step(or(X, Y), or(Z, Y)) :- step(X, Z).
step(or(X, Y), or(X, Z)) :- step(Y, Z).
step(and(X, Y), and(Z, Y)) :- step(X, Z).
step(and(X, Y), and(X, Z)) :- step(Y, Z).
step(n(X), n(Y)) :- step(X, Y).

%% hard spread(i,o)
spread(X, X).
spread(X, Z) :- step(X, Y), spread(Y, Z).
step(or(X, and(Y, Z)), and(or(X, Y), or(X, Z))).
step(and(X, Y), and(Z, Y)) :- step(X, Z).

%% loops turn(i,o)
turn(X, X).
turn(X, Z) :- step(X, Y), turn(Y, Z).
step(or(X, Y), or(Y, X)).

%% ends d(i,o)
d(x, 1).
d(c(_), 0).
d(A + B, C + D) :- d(A, C), d(B, D).
d(A * B, A * D + C * B) :- d(A, C), d(B, D).
d(A / B, R) :- d(A * inv(B), R).
d(inv(A), neg(C * inv(A * A))) :- d(A, C).

%% hard d(i,o)
d(e(x), e(1)).
d(e(A + B), e(C + D)) :- d(e(A), e(C)), d(e(B), e(D)).
d(e(A * B), e(A * D + C * B)) :- d(e(A), e(C)), d(e(B), e(D)).
d(d(A), R) :- d(A, B), d(B, R).

%% ends nested(i,o)
nested(d(e(x)), one).
nested(d(e(A + B)), C + D) :- nested(d(e(A)), C), nested(d(e(B)), D).
nested(d(d(X)), R) :- nested(d(X), Y), nested(d(e(Y)), R).

%% ends clause(i) conj(i)
clause(or(A, B)) :- conj(A), clause(B).
clause(B) :- conj(B).
conj(and(A, B)) :- clause(A), conj(B).
conj(B) :- truth(B).
truth(0).
truth(1).

%% ends expr(i,o); loops expr(o,i)
expr(A, B) :- term(A, B).
expr(A, C) :- term(A, [+|B]), expr(B, C).
term(A, B) :- factor(A, B).
term(A, C) :- factor(A, [*|B]), term(B, C).
factor([n|A], A).
factor(['('|A], B) :- expr(A, [')'|B]).

%% loops expr(i,o)
expr(A, C) :- expr(A, [+|B]), term(B, C).
expr(A, B) :- term(A, B).
term([n|A], A).

%% ends sentence(i); loops sentence(o)
sentence(L) :- phrase(nest, L).
nest --> [].
nest --> [open], nest, [close], nest.

%% ends parse(i,o)
parse(L, T) :- append(A, [a, s(X, Y, Z), b|B], L), append(A, [s(a, s(X, Y, Z), b)|B], M), parse(M, T).
parse(L, T) :- append(A, [a, b|B], L), append(A, [s(a, b)|B], M), parse(M, T).
parse([s(X, Y)], s(X, Y)).
parse([s(X, Y, Z)], s(X, Y, Z)).

%% ends p(i,o)
p(X, X).
p(f(X), g(Y)) :- p(f(X), f(Z)), p(Z, g(Y)).

%% ends p(i,o)
p(X, g(X)).
p(X, f(Y)) :- p(X, g(Y)).

%% ends p(o)
p(X) :- q(f(Y)), p(Y), p(X).
q(g(_)).

%% ends p(i)
p(g(X)) :- q(f(Y)), p(X), p(Y).
p(a).
q(g(_)).

%% ends f(o)
f(X) :- g(s(s(s(X)))).
f(s(X)) :- f(a(X)).
g(s(s(s(s(X))))) :- f(b(X)).

%% ends f(i)
f(X) :- g(s(s(s(X)))).
f(s(X)) :- f(X).
g(s(s(s(s(X))))) :- f(X).

%% ends p(o)
p(a).
p(b) :- p(a).
p(c) :- p(b), p(a).

%% loops p(o) p(i)
p(a) :- p(c).
p(b) :- p(a).
p(c) :- p(b).

%% ends chain(i,o) chain(o,o)
chain(X, Y) :- link(X, Y).
chain(X, Z) :- link(X, Y), chain(Y, Z).
link(a, b).
link(b, c).
link(c, d).

%% loops chain(i,o)
chain(X, Y) :- link(X, Y).
chain(X, Z) :- link(X, Y), chain(Y, Z).
link(a, b).
link(b, c).
link(c, a).

%% loops chain(i,o)
chain(X, Z) :- chain(X, Y), link(Y, Z).
chain(X, Y) :- link(X, Y).
link(a, b).

%% ends chain(o,o)
chain(X, Z) :- missing(X, Y), chain(Y, Z).

%% ends p
p :- q(a).
q(b) :- q(b).

%% ends t(i,i,i)
t(0, 1, X) :- t(X, X, X).

%% ends t(o,o,o)
t(0, 1, X) :- t(X, X, X).

%% ends late(o)
late(L) :- bounded(L), walk(L).
bounded([_, _, _]).
walk([]).
walk([_|T]) :- walk(T).

%% loops late(o)
late(L) :- walk(L), bounded(L).
bounded([_, _, _]).
walk([]).
walk([_|T]) :- walk(T).

%% loops late(o)
late(L) :- walk(L), L = [].
walk([]).
walk([_|T]) :- walk(T).

%% ends alias(i)
alias(X) :- same(A, B), same(A, X), walk(B).
same(X, X).
walk([]).
walk([_|T]) :- walk(T).

%% ends p(i,o)
p(X, Y) :- wrap(X, Z), peel(Z, Y).
wrap(X, f(X, _)).
peel(f(0, Y), Y).
peel(f(s(X), Y), Z) :- peel(f(X, g(Y)), Z).

%% ends relabel(i)
relabel([]).
relabel([a|T]) :- relabel([b, b|T]).
relabel([b|T]) :- relabel(T).

%% loops relabel(i)
relabel([a|T]) :- relabel([b, b|T]).
relabel([b, b|T]) :- relabel([a|T]).

%% ends bubble(i,o)
bubble(L, L).
bubble(L, S) :- swap(L, M), bubble(M, S).
swap(b(a(X)), a(b(X))).
swap(a(X), a(Y)) :- swap(X, Y).
swap(b(X), b(Y)) :- swap(X, Y).

%% ends type(i,i,o)
type(E, var(X), T) :- member(X:T, E).
type(E, app(M, N), T) :- type(E, M, S -> T), type(E, N, S).
type(E, lam(X, M), S -> T) :- type([X:S|E], M, T).

%% ends solve(i)
solve([]).
solve([G|Gs]) :- rule(G, B), solve(B), solve(Gs).
rule(nat(0), []).
rule(nat(s(X)), [nat(X)]).

%% loops solve(i)
solve([]).
solve([G|Gs]) :- rule(G, B), solve(B), solve(Gs).
rule(nat(X), [nat(s(X))]).

%% ends balanced(i,o)
balanced(0, nil).
balanced(s(0), t(nil, nil)).
balanced(s(s(X)), t(L, R)) :- depths(s(X), X, A, B), balanced(A, L), balanced(B, R).
depths(D, _, D, D).
depths(D, E, D, E).
depths(D, E, E, D).

%% ends valid(i)
valid(F) :- reduce([], [F], [], []).
reduce([if(A, B)|L], R, X, Y) :- reduce([or(not(A), B)|L], R, X, Y).
reduce([iff(A, B)|L], R, X, Y) :- reduce([and(if(A, B), if(B, A))|L], R, X, Y).
reduce([and(A, B)|L], R, X, Y) :- reduce([A, B|L], R, X, Y).
reduce([or(A, B)|L], R, X, Y) :- reduce([A|L], R, X, Y), reduce([B|L], R, X, Y).
reduce([not(A)|L], R, X, Y) :- reduce(L, [A|R], X, Y).
reduce([p(A)|L], R, X, Y) :- reduce(L, R, [A|X], Y).
reduce([], [if(A, B)|R], X, Y) :- reduce([], [or(not(A), B)|R], X, Y).
reduce([], [iff(A, B)|R], X, Y) :- reduce([], [and(if(A, B), if(B, A))|R], X, Y).
reduce([], [or(A, B)|R], X, Y) :- reduce([], [A, B|R], X, Y).
reduce([], [and(A, B)|R], X, Y) :- reduce([], [A|R], X, Y), reduce([], [B|R], X, Y).
reduce([], [not(A)|R], X, Y) :- reduce([A], R, X, Y).
reduce([], [p(A)|R], X, Y) :- reduce([], R, X, [A|Y]).
reduce([], [], X, Y) :- member(A, X), member(A, Y).

%% ends houses(o)
houses(H) :- H = [h(_, _), h(_, _), h(_, _)], has(h(red, _), H), left(h(_, cat), h(blue, _), H).
has(X, [X|_]).
has(X, [_|T]) :- has(X, T).
left(A, B, [A, B|_]).
left(A, B, [_|T]) :- left(A, B, T).

%% loops knot
knot :- X = f(X), knot.

%% loops knot(i)
knot(N) :- same(X, s(X)), same(N, N), peel(X).
same(X, X).
peel(s(X)) :- peel(X).

%% loops knot(i)
knot(N) :- longer(X, X), knot(N).
longer([_|T], T).

%% loops knot(i)
knot(L) :- append([a], X, X), knot(L).

%% loops knot
knot :- X = [a|X], ground(X), member(b, X).

%% ends knot(i)
knot(X) :- longer(X, X), knot(X).
longer([_|T], T).
