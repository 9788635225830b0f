% Goals that wait.

note(Log, Item) :- arg(1, Log, Old), append(Old, [Item], New), setarg(1, Log, New).
colour(red). colour(green).
first(a, R) :- !, R = first.
first(_, second).

holds(dif(a, b)).
fails(dif(X, X)).
det((dif(X, a), member(X, [a, b])), X, b).
gives((dif(X, Y), colour(X), colour(Y)), [X,Y], [[red,green],[green,red]]).
fails((dif(X, Y), X = Y)).
fails((dif(X, Y), X = Z, Y = Z)).
det((dif(f(X, Y), f(a, b)), X = a, member(Y, [b, c])), [X,Y], [a,c]).
fails((dif(f(X, Y), f(Y, X)), X = Y)).
fails((dif(X, f(Y)), X = f(Z), Z = Y)).
gives((length(L, 3), L = [A, B, C], dif(A, B), dif(B, C), maplist(colour, L)),
    L, [[red,green,red],[green,red,green]]).
det((dif(X, a), first(X, R)), [X,R], [_,second]).
det((dif(X, a), ( X = a -> R = yes ; R = no )), [X,R], [_,no]).
det((dif(X, a), X \= a), X, _).
fails((dif(X, a), copy_term(X, Y), Y = a)).
det((dif(X, a), copy_term_nat(X, Y), Y = a), Y, a).
fails((dif(X, a), findall(X, true, [Y]), Y = a)).
det((dif(X, a), copy_term(X, Y, Goals)), [Y,Goals], [V1,[dif(V1,a)]]).
fails((dif(X, 1), X is 0+1)).
gives((dif(X, 2), between(1, 3, X)), X, [1,3]).
det((freeze(X, Y = 1), X = a), [X,Y], [a,1]).
det(freeze(a, Y = 1), Y, 1).
fails((freeze(X, fail), X = a)).
gives((freeze(X, member(Y, [1, 2])), X = a), [X,Y], [[a,1],[a,2]]).
throws((freeze(X, throw(oops)), X = a), oops).
det((L = log([]), freeze(X, note(L, 1)), freeze(X, note(L, 2)), note(L, 0), X = a), L, log([0,1,2])).
det((L = log([]), freeze(X, note(L, x)), freeze(Y, note(L, y)), f(X, Y) = f(1, 2)), L, log([x,y])).
det((L = log([]), freeze(X, note(L, x)), freeze(Y, note(L, y)), X = Y, note(L, joined), X = 1),
    L, log([joined,x,y])).
det((freeze(X, a), freeze(X, b), frozen(X, G)), [X,G], [V1,(freeze(V1,user:a),freeze(V1,user:b))]).
det(frozen(_, G), G, true).
holds((freeze(X, true), attvar(X), term_attvars(f(X, _), [Y]), X == Y)).
det((when(ground(X+Y), Z is X+Y), X = 1, var(Z), Y = 2), [X,Y,Z], [1,2,3]).
det((when(( nonvar(X) ; nonvar(Y) ), Z = 1), Y = a), [X,Y,Z], [_,a,1]).
det((L = log([]), when(( nonvar(X) ; nonvar(Y) ), note(L, once)), X = 1, Y = 2), L, log([once])).
det((when(( nonvar(X), nonvar(Y) ), Z = 1), X = a), [X,Y,Z], [a,_,_]).
det((when(?=(X, Y), Z = 1), X = Y), [X,Y,Z], [V1,V1,1]).
det((when(?=(f(X), f(a)), Z = 1), X = b), [X,Z], [b,1]).
throws(when(_, true), instantiation_error).
throws(when(soon, true), domain_error(when_condition,soon)).
