% Cuts, conditions, exceptions, cleanup and single-sided rules.

size(s). size(m). size(l).
cut_in_condition(X-Y) :- size(X), ( size(Y), ! -> true ; Y = none ).
cut_in_branch(X) :- ( size(X), X \== s, ! ; X = none ).
cut_in_branch(last).
opaque(X-L) :- size(X), call((size(_), !)), findall(Y, (size(Y), !), L), \+ (size(_), !, fail).
variable_goal(G, X) :- size(X), G.
soft(G, X) :- ( call(G, X) *-> true ; X = none ).
spend(Cost, State) :- State = charged, ( Cost > 10 -> throw(over(Cost, State)) ; true ).
note(Log, Item) :- arg(1, Log, Old), append(Old, [Item], New), nb_setarg(1, Log, New).
log(Log) :- duplicate_term(log([]), Log).
kind([], K) => K = empty.
kind([X|_], K), integer(X) => K = numbers.
kind([_|_], K) => K = others.
wrap(N, T, W) :- ( N =:= 0 -> W = T ; M is N-1, wrap(M, box(T), W) ).
depth(T, D) :- ( T = box(U) -> depth(U, E), D is E+1 ; D = 0 ).
forever :- forever, size(_).
path(X, X).
path(X, Z) :- step(X, Y), path(Y, Z).
step(a, b). step(b, a). step(b, c).

gives(cut_in_condition(P), P, [s-s,m-s,l-s]).
det(cut_in_branch(X), X, m).
gives(opaque(P), P, [s-[s],m-[s],l-[s]]).
gives(variable_goal(!, X), X, [s,m,l]).
gives(soft(size, X), X, [s,m,l]).
det(soft([_]>>fail, X), X, none).
gives((size(X) *-> X \== s), X, [m,l]).
det((G = (size(X), !), call(G)), X, s).
throws(call((fail, 1)), type_error(callable,(fail,1))).
throws(call((size(_), _)), instantiation_error).
det((call(size, X), !), X, s).
det(call(format(atom(A)), '~w', [x]), A, x).
det((once(size(X)), ignore(size(none)), not(size(none))), X, s).
throws(undefined_here(1), existence_error(procedure,undefined_here/1)).
det(catch(spend(25, S), over(C, Copy), true), [S,C,Copy], [_,25,charged]).
det(catch(throw(f(A, A, B)), f(X, Y, Z), true), [A,B,X,Y,Z], [_,_,V1,V1,_]).
gives(catch(size(X), _, true), X, [s,m,l]).
det(catch(catch(throw(a), b, R = inner), a, R = outer), R, outer).
det(catch((size(X), X \== s, throw(got(X))), got(Y), true), [X,Y], [_,m]).
throws((catch(size(X), _, true), X == m, throw(outside)), outside).
throws(throw(_), instantiation_error).
det((log(L), setup_call_cleanup(note(L, setup), note(L, goal), note(L, cleanup))),
    L, log([setup,goal,cleanup])).
det((log(L), ( setup_call_cleanup(true, size(X), note(L, cleanup)), note(L, X), fail ; true )),
    L, log([s,m,cleanup,l])).
det((log(L), once(call_cleanup(size(_), note(L, cut))), note(L, after)), L, log([cut,after])).
det((log(L), \+ call_cleanup(fail, note(L, failed))), L, log([failed])).
det((log(L), catch(call_cleanup(throw(x), note(L, thrown)), x, note(L, caught))),
    L, log([thrown,caught])).
det((log(L), \+ setup_call_cleanup(fail, true, note(L, never))), L, log([])).
throws(call_cleanup(true, throw(late)), late).
det((kind([], A), kind([1], B), kind([a], C)), [A,B,C], [empty,numbers,others]).
det(catch(kind(_, _), error(existence_error(E, _), _), true), E, matching_rule).
det((wrap(3000, core, W), copy_term(W, V), W == V, depth(V, D)), D, 3000).
det(findall(D, call_with_depth_limit(true, 5, D), L), L, [1]).
det(findall(X-D, call_with_depth_limit(size(X), 5, D), L), L, [s-1,m-1,l-1]).
det(findall(D, call_with_depth_limit(fail, 5, D), L), L, []).
det(findall(D, call_with_depth_limit(forever, 20, D), L), L, [depth_limit_exceeded]).
det(findall(X-D, call_with_depth_limit(cut_in_branch(X), 5, D), L), L, [m-2]).
det(once(call_with_depth_limit(path(a, c), 3, D)), D, 4).
det(findall(D, call_with_depth_limit(path(a, c), 2, D), L), L, [depth_limit_exceeded]).
det(once(call_with_depth_limit(findall(x, forever, L), 20, _)), L, []).
