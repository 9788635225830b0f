% The database, global variables, counters and chance.

:- dynamic job/1, item/2, counter/1.
job(1). job(2). job(3).
:- dynamic rule/1.
rule(X) :- job(X), ( X > 1 -> true ; \+ X = 0 ).

det((findall(J, ( job(J), K is J+10, assertz(job(K)) ), Seen), findall(J, job(J), All), forall(( job(J),
    J > 10 ), retract(job(J)))),
    [Seen,All], [[1,2,3],[1,2,3,11,12,13]]).
det((assertz(item(a, 1)), asserta(item(b, 2)), assertz(item(a, 3)), findall(K-V, retract(item(K, V)), L)),
    L, [b-2,a-1,a-3]).
det((assertz(insect(ant)), assertz(insect(bee)), findall(I, ( retract(insect(I)),
    ignore(retract(insect(bee))) ), L)),
    L, [ant,bee]).
holds((retractall(unheard_of(_)), \+ unheard_of(_))).
det((assertz((twice(X, _Y) :- _Y is 2*X)), twice(2, Y), retract((twice(_, _) :- B))),
    [Y,B], [4,_ is 2*_]).
det(clause(rule(X), B), [X,B], [V1,(job(V1),(V1>1->true;\+V1=0))]).
throws(clause(_, _), instantiation_error).
throws(clause(atom_length(_, _), _), permission_error(access,private_procedure,atom_length/2)).
throws(assertz((foo :- 1)), type_error(callable,1)).
throws(assertz(atom_length(a, 1)), permission_error(modify,static_procedure,atom_length/2)).
throws(assertz(_), instantiation_error).
throws(retract((_ :- true)), instantiation_error).
gives(current_predicate(job/N), N, [1]).
gives(current_predicate(job, H), H, [job(_)]).
fails(current_predicate(nothing/_)).
det((predicate_property(job(_), dynamic), predicate_property(job(_), number_of_clauses(N))), N, 3).
holds(predicate_property(atom(_), built_in)).
holds(predicate_property(append(_, _, _), defined)).
fails(predicate_property(nothing, defined)).
det((nb_setval(v, f(_)), nb_getval(v, X)), X, f(_)).
det((b_setval(w, 1), ( b_setval(w, 2), fail ; b_getval(w, X) )), X, 1).
det((nb_setval(n, 0), forall(between(1, 5, _), ( nb_getval(n, A), B is A+1, nb_setval(n, B) )),
    nb_getval(n, N)),
    N, 5).
throws(nb_getval(unset, _), existence_error(variable,unset)).
fails(nb_current(unset, _)).
det((flag(hits, A, A+1), flag(hits, B, B*5), flag(hits, C, 0)), [A,B,C], [0,1,5]).
det((reset_gensym(g), gensym(g, A), gensym(g, B), reset_gensym, gensym(g, C)), [A,B,C], [g1,g2,g1]).
det((recordz(k, 1), recordz(k, f(_)), recorda(k, 0), findall(X, ( recorded(k, X, R), erase(R) ), L),
    \+ recorded(k, _)),
    L, [0,1,f(_)]).
holds(forall(between(1, 200, _), ( random_between(1, 3, X), between(1, 3, X), random(F), F > 0, F < 1 ))).
det((findall(X, ( between(1, 200, _), random_member(X, [a, b, c]) ), L), sort(L, S)), S, [a,b,c]).
det((random_permutation([a, b, c, d], P), msort(P, L)), L, [a,b,c,d]).
det((random_select(X, [a, b, c], R), msort([X|R], L)), L, [a,b,c]).
det((randset(5, 5, S), randseq(3, 1000, L), is_set(L), length(L, N)), [S,N], [[1,2,3,4,5],3]).
holds((set_random(seed(7)), A is random(10**30), set_random(seed(7)), A =:= random(10**30))).
fails(random_member(_, [])).
fails(random_between(2, 1, _)).
holds((maybe(1.0), \+ maybe(0.0), maybe(3, 3))).
holds((nb_setval(gone, 1), nb_delete(gone), \+ nb_current(gone, _))).
holds((statistics(inferences, A), numlist(1, 100, _), statistics(inferences, B),
    B > A, statistics(runtime, [_, _]))).
