% Explanations: tests of every export.

:- dynamic(noted/1).
attribute(ann, age, 30).
attribute(bob, age, 9).
tag(ann, member).
tag(ann, donor).
adult(P) :- attribute(P, age, A), A >= 18.
twice(P) :- adult(P), tag(P, member), adult(P).
welcome(P) :- tag(P, member) ; tag(P, donor).
band(P, B) :- ( adult(P) -> B = full ; B = half ).
outsider(P) :- \+ tag(P, member).
first(P) :- attribute(P, age, _), !.
ages(L) :- findall(A, attribute(_, age, A), L).
everyone(L) :- maplist(adult, L).
note(X) :- assertz(noted(X)).

test('facts come once in order of use') :-
    all(F, why(twice(ann), F), [[attribute(ann, age, 30), tag(ann, member)]]).

test('why binds its goal and fails with it') :-
    why(adult(P), _),
    P == ann,
    \+ why(adult(bob), _).

test('facts under findall count') :-
    why(ages(_), [attribute(ann, age, 30), attribute(bob, age, 9)]).

test('a negation adds no fact') :-
    why(outsider(bob), []),
    explain(outsider(bob), node(rule(_), [leaf(\+ tag(bob, member), negation)])).

test('a rule is a conjunction of leaves') :-
    all(T, explain(adult(ann), T), [node(rule(adult(ann)), [node(conj,
        [leaf(attribute(ann, age, 30), base_fact), leaf(30 >= 18, builtin)])])]).

test('two proofs of one answer give two trees') :-
    all(G, explain(welcome(ann), node(_, [node(disj, [leaf(G, _)])])), [tag(ann, member), tag(ann, donor)]).

test('the branch taken is shown') :-
    explain(band(ann, _), node(_, [node(ifthen, [_, leaf(full = full, builtin)])])),
    explain(band(bob, _), node(_, [node(else, [leaf(half = half, builtin)])])).

test('a cut is obeyed') :-
    all(P, explain(first(P), _), [ann]).

test('a goal under maplist is followed') :-
    expl_prove(everyone([ann]), T),
    expl_leaves(T, [x], [attribute(ann, age, 30), x]).

test('every answer gets a tree past the bound on proofs') :-
    findall(X, explain(core_between(1, 210, X), _), Xs),
    core_numlist(1, 210, Xs).

test('a write is only simulated') :-
    why(note(a), []),
    \+ noted(_).

test('kinds of goal') :-
    expl_base(tag(a, b)),
    \+ expl_base(adult(a)),
    expl_builtin(_ is 1),
    \+ expl_builtin(adult(_)).
