% Gathering, grouping, aggregating and limiting solutions.

sale(north, bolts, 40). sale(south, nuts, 15). sale(north, nuts, 40). sale(east, bolts, 7).
open_key(f(_), 1). open_key(g, 2). open_key(f(_), 3).

det(findall(X, member(X, [a,b]), L, T), [L,T], [[a,b|V1],V1]).
fails(findall(X, member(X, [a]), foo)).
throws(findall(_, _, _), instantiation_error).
gives(bagof(Q, sale(R, I, Q), L),
    [R,I,L], [[east,bolts,[7]],[north,bolts,[40]],[north,nuts,[40]],[south,nuts,[15]]]).
gives(bagof(Q, I^sale(R, I, Q), L), [R,L], [[east,[7]],[north,[40,40]],[south,[15]]]).
det(bagof(Q, R^I^sale(R, I, Q), L), L, [40,15,40,7]).
fails(bagof(X, fail, _)).
gives(bagof(X, ( X = Y ; X = Z ; Y = 1 ), L), [Y,Z,L], [[V1,V2,[V1,V2]],[1,_,[_]]]).
gives(bagof(X, open_key(K, X), L), [K,L], [[g,[2]],[f(_),[1,3]]]).
fails(bagof(X, member(X, [a]), [a|b])).
throws(bagof(_, 1, _), type_error(callable,1)).
throws(bagof(_, _^_, _), instantiation_error).
det(setof(Q-R, I^sale(R, I, Q), L), L, [7-east,15-south,40-north]).
gives(setof(R, Q^sale(R, I, Q), L), [I,L], [[bolts,[east,north]],[nuts,[north,south]]]).
det(setof(I-Rs, setof(R, Q^sale(R, I, Q), Rs), L), L, [bolts-[east,north],nuts-[north,south]]).
fails(setof(X, member(X, [b,a]), [b,a])).
gives(findnsols(2, X, between(1, 5, X), L), L, [[1,2],[3,4],[5]]).
gives(findnsols(2, X, between(1, 4, X), L), L, [[1,2],[3,4]]).
gives(findnsols(2, X, ( between(1, 5, X), X < 5 ), L), L, [[1,2],[3,4],[]]).
det(findnsols(9, X-_, between(1, 3, X), L, T), [L,T], [[1-_,2-_,3-_|V1],V1]).
det(findnsols(0, _, true, L), L, []).
det(aggregate_all(count, sale(_, _, _), N), N, 4).
det(aggregate_all(sum(Q*2), sale(_, _, Q), N), N, 204).
det(aggregate_all(sum(_), fail, N), N, 0).
det(aggregate_all(max(Q), sale(_, _, Q), N), N, 40).
fails(aggregate_all(max(_), fail, _)).
det(aggregate_all(min(Q+1), sale(_, _, Q), N), N, 8).
throws(aggregate_all(max(X), member(X, [a,b]), _), type_error(evaluable,a/0)).
det(aggregate_all(max(Q, I), sale(_, I, Q), M), M, max(40,bolts)).
det(aggregate_all(min(Q, I), sale(_, I, Q), M), M, min(7,bolts)).
det(aggregate_all(bag(I), sale(_, I, _), L), L, [bolts,nuts,nuts,bolts]).
det(aggregate_all(set(I), sale(_, I, _), L), L, [bolts,nuts]).
det(aggregate_all(r(count, sum(Q), max(Q)), sale(_, _, Q), R), R, r(4,102,40)).
det(aggregate_all(count-sum(_), fail, R), R, 0-0).
fails(aggregate_all(r(max(_), count), fail, _)).
det(aggregate_all(count, R, sale(R, _, _), N), N, 3).
det(aggregate_all(sum(Q), R, sale(R, _, Q), N), N, 62).
throws(aggregate_all(foo, true, _), domain_error(aggregate_template,foo)).
throws(aggregate_all(_, true, _), instantiation_error).
gives(aggregate(count, I^Q^sale(R, I, Q), N), [R,N], [[east,1],[north,2],[south,1]]).
gives(aggregate(sum(Q), R^sale(R, I, Q), N), [I,N], [[bolts,47],[nuts,55]]).
det(aggregate(max(Q, R), I^sale(R, I, Q), M), M, max(40,north)).
fails(aggregate(count, fail, _)).
det(aggregate(count, R, I^Q^sale(R, I, Q), N), N, 3).
det((foreach(member(X, [1,2]), member(X, L)), !), L, [1,2|_]).
det((foreach(member(X, [1,2]), dif(X, Y)), member(Y, [1,2,3])), Y, 3).
fails(foreach(member(X, [1,2]), X = Y)).
det(free_variables(f(A, B, C^g(C, D)), A, [], V), [A,B,C,D,V], [_,V1,_,V2,[V1,V2]]).
holds(forall(member(X, [1,2]), X > 0)).
fails(forall(member(X, [1,2]), X > 1)).
gives(distinct(member(X, [a,b,a,c])), X, [a,b,c]).
gives(distinct(R, sale(R, I, _)), [R,I], [[north,bolts],[south,nuts],[east,bolts]]).
gives(distinct(member(X, [f(_),f(_),g])), X, [f(_),f(_),g]).
gives(limit(2, member(X, [a,b,c])), X, [a,b]).
det((limit(1, repeat), X = 1), X, 1).
fails(limit(0, true)).
gives(offset(1, member(X, [a,b,c])), X, [b,c]).
throws(offset(-1, true), domain_error(not_less_than_zero,-1)).
gives(call_nth(member(X, [a,b]), N), [X,N], [[a,1],[b,2]]).
det(call_nth(member(X, [a,b,c]), 2), X, b).
throws(call_nth(true, 0), domain_error(not_less_than_one,0)).
gives(order_by([desc(Q), asc(I)], sale(R, I, Q)),
    [Q,I,R], [[40,bolts,north],[40,nuts,north],[15,nuts,south],[7,bolts,east]]).
gives(order_by([asc(I)], sale(R, I, _)), [I,R], [[bolts,north],[bolts,east],[nuts,south],[nuts,north]]).
throws(order_by([foo], true), domain_error(order_specifier,foo)).
gives(limit(2, order_by([desc(X)], between(1, 9, X))), X, [9,8]).
gives(group_by(R, Q, sale(R, _, Q), L), [R,L], [[east,[7]],[north,[40,40]],[south,[15]]]).
