% The list library, and goals applied to lists.

double(X, Y) :- Y is 2*X.
add(X, Y, Z) :- Z is X+Y.
even(X) :- X mod 2 =:= 0.
by_length(Order, A, B) :- atom_length(A, X), atom_length(B, Y), compare(Order, X, Y).

gives(member(X, [a,b,c]), X, [a,b,c]).
det(member(X, [a]), X, a).
gives(limit(3, member(a, L)), L, [[a|_],[_,a|_],[_,_,a|_]]).
det(memberchk(b-X, [a-1,b-2,b-3]), X, 2).
det(memberchk(a, L), L, [a|_]).
det(memberchk(a, [b|T]), T, [a|_]).
det(memberchk(f(X,b), [f(1,a),f(2,b)]), X, 2).
fails(memberchk(1.0, [1,a,"s"])).
holds(memberchk("s", [1,a,"s"])).
throws(memberchk(a, [b|c]), type_error(list,c)).
det((dif(X, a), memberchk(X, [a,b])), X, b).
gives(append(A, B, [1,2]), [A,B], [[[],[1,2]],[[1],[2]],[[1,2],[]]]).
det(append([a], [b], L), L, [a,b]).
det(append([[a],[],[b,c]], L), L, [a,b,c]).
gives(append([A,B], [x]), [A,B], [[[],[x]],[[x],[]]]).
throws(append(_, [a]), instantiation_error).
gives(prefix(P, [a,b]), P, [[],[a],[a,b]]).
gives(select(X, [a,b,c], R), [X,R], [[a,[b,c]],[b,[a,c]],[c,[a,b]]]).
gives(select(x, L, [a,b]), L, [[x,a,b],[a,x,b],[a,b,x]]).
det(selectchk(a, [b,a,a], R), R, [b,a]).
gives(select(a, [a,b,a], x, L), L, [[x,b,a],[a,b,x]]).
det(selectchk(a, [a,b,a], x, L), L, [x,b,a]).
gives(nextto(X, Y, [1,2,3]), [X,Y], [[1,2],[2,3]]).
det(delete([a,_,b,f(a)], a, L), L, [b,f(a)]).
det(nth0(1, [a,b,c], X), X, b).
gives(nth1(I, [a,b,a], a), I, [1,3]).
gives(nth0(I, [a,b], X), [I,X], [[0,a],[1,b]]).
det(nth1(3, L, x), L, [_,_,x|_]).
fails(nth0(5, [a], _)).
fails(nth0(-1, [a], _)).
fails(nth1(0, [a], _)).
throws(nth1(a, [a], _), type_error(integer,a)).
det(nth0(1, L, x, [a,b]), L, [a,x,b]).
gives(nth1(I, [a,b], X, R), [I,X,R], [[1,a,[b]],[2,b,[a]]]).
throws(nth0(-1, [a], _, _), type_error(nonneg,-1)).
throws(nth1(0, [a], _, _), type_error(positive_integer,0)).
det(last([a,b], X), X, b).
fails(last([], _)).
det(same_length([a,b], L), L, [_,_]).
det(proper_length([a,b], N), N, 2).
fails(proper_length([a|_], _)).
det(reverse([a,b,c], L), L, [c,b,a]).
det(reverse(L, [a,b]), L, [b,a]).
det(reverse([a|T], [b,a]), T, [b]).
gives(permutation([a,b,c], P), P, [[a,b,c],[a,c,b],[b,a,c],[b,c,a],[c,a,b],[c,b,a]]).
gives(permutation(P, [a,b,c]), P, [[a,b,c],[a,c,b],[b,a,c],[c,a,b],[b,c,a],[c,b,a]]).
fails(permutation([a], [_,_|_])).
throws(permutation(a, _), type_error(list,a)).
det(flatten([a,[b,[c,X]],[],"s"], L), [X,L], [V1,[a,b,c,V1,"s"]]).
det(flatten(a, L), L, [a]).
det(flatten([a|T], L), [T,L], [V1,[a,V1]]).
det(clumped([a,a,b,a], L), L, [a-2,b-1,a-1]).
gives(subseq([a,b], T, L), [T,L], [[[],[a,b]],[[b],[a]],[[a],[b]],[[a,b],[]]]).
det(sum_list([1,2.5,1r2], S), S, 4.0).
det(sum_list([], S), S, 0).
throws(sumlist([a], _), type_error(evaluable,a/0)).
det(max_list([1,3.0,2], M), M, 3.0).
det(min_list([2,1,1.0], M), M, 1.0).
fails(max_list([], _)).
det(max_member(M, [a,f(x),1,"s"]), M, f(x)).
det(min_member(M, [a,f(x),1,"s"]), M, 1).
det(max_member(@=<, M, [1,3,2]), M, 3).
det(min_member(@=<, M, [2,1,3]), M, 1).
det(max_member([A-_,B-_]>>(A =< B), M, [1-a,2-b,2-c]), M, 2-b).
det(min_member([A-_,B-_]>>(A =< B), M, [1-a,1-b,2-c]), M, 1-a).
det(numlist(-1, 2, L), L, [-1,0,1,2]).
fails(numlist(2, 1, _)).
throws(numlist(1, a, _), type_error(integer,a)).
holds(is_set([a,b,_,_])).
fails(is_set([a,a])).
det(list_to_set([b,X,a,b,Y,X,1,1.0], S), [X,Y,S], [V1,V2,[b,V1,a,V2,1,1.0]]).
throws(list_to_set([a|_], _), instantiation_error).
det(intersection([a,b,c,a], [c,a], L), L, [a,c,a]).
det(union([a,b,a], [b,c], L), L, [a,a,b,c]).
det(subtract([a,b,c,a], [a], L), L, [b,c]).
holds(subset([a,c], [c,b,a])).
fails(subset([a,d], [a])).
det(length(L, 2), L, [_,_]).
gives(limit(3, length([a|T], N)), [T,N], [[[],1],[[_],2],[[_,_],3]]).
throws(length(_, -1), domain_error(not_less_than_zero,-1)).
throws(length([a|b], _), type_error(list,[a|b])).
throws(length(_, a), type_error(integer,a)).
det(msort([b,1,a,2.0,f(x),"s",Z,1], L), [Z,L], [V1,[V1,1,1,2.0,"s",a,b,f(x)]]).
det(sort(1, @>=, [f(1,a),f(2,b),f(1,c)], L), L, [f(2,b),f(1,a),f(1,c)]).
det(sort(1, @<, [f(1,a),f(2,b),f(1,c)], L), L, [f(1,a),f(2,b)]).
det(sort(0, @>, [1,3,2,3], L), L, [3,2,1]).
det(keysort([b-1,a-2,b-0], L), L, [a-2,b-1,b-0]).
throws(keysort([a], _), type_error(pair,a)).
throws(sort(a, _), type_error(list,a)).
det(predsort(by_length, [ccc,a,bb,dd,e], L), L, [a,bb,ccc]).
det(predsort(compare, [], L), L, []).
fails(predsort([_,_,_]>>fail, [a,b], _)).

det(maplist(double, [1,2], L), L, [2,4]).
det(maplist(add, [1,2], [3,4], L), L, [4,6]).
gives(maplist(member, L, [[a,b],[c,d]]), L, [[a,c],[a,d],[b,c],[b,d]]).
gives(limit(3, maplist(=(x), L)), L, [[],[x],[x,x]]).
det(maplist([A,B,C,f(A,B,C)]>>true, [1], [2], [3], L), L, [f(1,2,3)]).
det(foldl(add, [1,2,3], 0, S), S, 6).
det(foldl([A,B,V,V+A*B]>>true, [1,2], [3,4], 0, S), S, 0+1*3+2*4).
det(scanl(add, [1,2,3], 0, L), L, [0,1,3,6]).
det(include(even, [1,2,3,4], L), L, [2,4]).
det(exclude(even, [1,2,3,4], L), L, [1,3]).
det(partition(even, [1,2,3], A, B), [A,B], [[2],[1,3]]).
det(partition([X,O]>>compare(O, X, 2), [1,2,3], A, B, C), [A,B,C], [[1],[2],[3]]).
det(convlist([X,Y]>>(even(X), double(X, Y)), [1,2,3,4], L), L, [4,8]).
throws(maplist(_, [a]), instantiation_error).

det(maplist([X]>>(Y = X), [1,2]), Y, _).
det(maplist({Y}/[X]>>(Y = X), [1,1]), Y, 1).
fails(maplist({Y}/[X]>>(Y = X), [1,2])).
det(call([X]>>add(X), 1, 2, S), S, 3).
throws(call({A}/add(1, A), 3), instantiation_error).
throws(call([_,_]>>true, 1), domain_error(lambda_parameters,[_,_]>>(user:true))).
throws(call(a>>true, 1), type_error(list,a)).
throws(call(a/[_]>>true, 1), type_error(lambda_free,a)).
holds(is_lambda([_]>>true)).

det(pairs_keys_values([a-1,b-2], K, V), [K,V], [[a,b],[1,2]]).
det(pairs_keys_values(P, [a,b], V), [P,V], [[a-V1,b-V2],[V1,V2]]).
det(pairs_keys_values(P, K, [1]), [P,K], [[V1-1],[V1]]).
det(pairs_keys([a-1], K), K, [a]).
det(pairs_values([a-1], V), V, [1]).
det(group_pairs_by_key([a-1,a-2,b-3,a-4], G), G, [a-[1,2],b-[3],a-[4]]).
det(transpose_pairs([a-2,b-1], T), T, [1-b,2-a]).
det(map_list_to_pairs(atom_length, [ab,c], P), P, [2-ab,1-c]).
det(option(a(X), [b(1),a(2),a(3)]), X, 2).
det(option(a(X), [a=1]), X, 1).
fails(option(a(1), [a(2),a(1)])).
det(option(a(X), [], 5), X, 5).
det(select_option(a(X), [b(1),a(2)], R), [X,R], [2,[b(1)]]).
det(select_option(a(X), [b(1)], R, 0), [X,R], [0,[b(1)]]).
det(merge_options([b(1),a=2], [a(1),c=3], M), M, [a(2),b(1),c(3)]).
